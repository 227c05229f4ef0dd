"""Small clusters on which a visitor races the tuners. They need no compiling."""

from functools import cache
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from server_sim.labs.outcome import seeded_rng
from server_sim.labs.scoring.simulation import simulator
from server_sim.labs.scoring.simulation.generator import HARDWARE, Setting, generated
from server_sim.labs.scoring.simulation.problem import Weights
from server_sim.labs.scoring.simulation.scenario import NOWHERE, Scenario, times_of
from server_sim.labs.scoring.simulation.scores import EQUAL
from server_sim.schema import Schema

RACES: tuple[tuple[Setting, str, str], ...] = (
    ("seen", "hybrid", "mixed"),
    ("seen", "edge_gpu", "inference"),
    ("seen", "cloudlets", "pipeline"),
    ("unseen", "factory", "office"),
)
NODES, REQUESTS = 24, 1000


class RaceAttempt(Schema):
    number: Annotated[int, Field(ge=0, lt=len(RACES))] = 0
    weights: Weights = EQUAL


@cache
def course(number: int) -> Scenario:
    setting, cluster, workload = RACES[number]
    return generated(seeded_rng("test", 0, 9, number), setting, NODES, REQUESTS, cluster, workload)


def tried(attempt: RaceAttempt) -> dict[str, Any]:
    scenario, kinds = course(attempt.number), list(HARDWARE.values())
    served = simulator.simulate(scenario, np.array(attempt.weights))[0]
    placed = served[served["node"] != NOWHERE]
    counts = np.bincount(placed["node"], minlength=NODES).tolist()
    return {
        "mean_time": float(times_of(scenario, served).mean()),
        "lost": 1 - len(placed) / REQUESTS,
        **{
            part: float(placed[part].sum() / max(len(placed), 1))
            for part in ("waiting", "moving", "running")
        },
        "nodes": [
            {
                "title": kinds[node["kind"]].title,
                "site": int(node["site"]),
                "slowness": float(node["slowness"]),
                "requests": count,
            }
            for node, count in zip(scenario.nodes, counts, strict=True)
        ],
    }
