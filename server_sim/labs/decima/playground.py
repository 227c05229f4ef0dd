"""Three small jobs for a visitor to schedule. It is small enough to need no compiling."""

from functools import cache
from typing import Annotated, Any

from pydantic import Field

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.labs.decima.charts import graph_of, timeline_of
from server_sim.labs.decima.simulation import simulator
from server_sim.labs.decima.simulation.cluster import Cluster, cluster_for
from server_sim.labs.decima.workloads.generator import generated
from server_sim.labs.decima.workloads.jobs import Workload, workload
from server_sim.labs.outcome import seeded_rng
from server_sim.schema import Schema

PUZZLES, SIZES, STAGES = 5, (50, 5, 20), 4
MAX_MOVES = 500


class PuzzleAttempt(Schema):
    """Each move is a stage, counted through all the jobs, and the executors for it."""

    number: Annotated[int, Field(ge=0, lt=PUZZLES)] = 0
    moves: Annotated[
        tuple[tuple[int, Annotated[int, Field(ge=1, le=50)]], ...], Field(max_length=MAX_MOVES)
    ] = ()


@cache
def puzzle(number: int) -> Workload:
    rng = seeded_rng("test", 0, 9, number)
    return workload([generated(rng, int(size), STAGES) for size in rng.permutation(SIZES)], 0, rng)


def standing(attempt: PuzzleAttempt) -> dict[str, Any]:
    cluster = cluster_for(puzzle(attempt.number), is_logged=True)
    for at, (stage, count) in enumerate(attempt.moves):
        if stage not in _choices(cluster):
            raise InputError.because(_("that stage is not open"), "moves", at)
        simulator.assign(cluster, stage, count)
    choices, clock = _choices(cluster), cluster.clock[0]
    return {
        "now": float(clock["now"]),
        "pool": int(clock["pool"]) if choices else 0,
        "source": int(clock["source"]),
        "graphs": [graph_of(job).model_dump() for job in puzzle(attempt.number).jobs],
        "stages": [
            {
                "unfinished": int(stage["unfinished"]),
                "executors": int(stage["executors"] + stage["claimed"]),
                "most": int(min(simulator.unclaimed(cluster, at), clock["pool"]))
                if at in choices
                else 0,
                "is_waiting": bool(stage["parents_left"]),
            }
            for at, stage in enumerate(cluster.stages)
        ],
        "timeline": timeline_of("own", cluster).model_dump(),
    }


def _choices(cluster: Cluster) -> list[int]:
    """Plays on until there are several open stages, or to the end."""
    while simulator.advance(cluster):
        is_open = cluster.stages["is_open"] & cluster.jobs["is_open"][cluster.stages["job"]]
        if len(choices := is_open.nonzero()[0].tolist()) > 1:
            return list(choices)
        simulator.assign(cluster, choices[0], cluster.clock[0]["pool"])
    return []
