"""What a tuner is given: a description, and a way to try weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from server_sim.engine.arrays import Floats
from server_sim.labs.scoring.simulation import scores
from server_sim.labs.scoring.simulation.generator import HARDWARE, PROGRAMS
from server_sim.labs.scoring.simulation.scenario import CLOUD, Scenario, times_of

Weights = Annotated[
    tuple[Annotated[int, Field(ge=0, le=scores.HEAVIEST)], ...],
    Field(min_length=len(scores.NAMES), max_length=len(scores.NAMES)),
]

# Where a figure of the description turns from low to middling, and from that to high.
_LEVELS = ((1 / 3, 0.85), (0, 0.3), (0.2, 0.6), (0, 0.3), (0.4, 0.7))
COARSE, DETAILED = len(_LEVELS), len(_LEVELS) + 1 + len(HARDWARE) + len(PROGRAMS)


@dataclass(frozen=True, eq=False)
class Problem:
    """`time` is one trial. If it `is_exportable`, only what stock Kubernetes has is tuned."""

    time: Callable[[Weights], float]
    description: Floats
    is_exportable: bool = False

    @classmethod
    def of(
        cls,
        scenarios: Sequence[Scenario],
        is_exportable: bool = False,
        before_a_trial: Callable[[], None] = lambda: None,
    ) -> "Problem":
        def time(weights: Weights) -> float:
            before_a_trial()
            return sum(mean_time(each, weights) for each in scenarios) / len(scenarios)

        return cls(time, _described(scenarios[0]), is_exportable)

    @property
    def default(self) -> Weights:
        return scores.KUBERNETES if self.is_exportable else scores.EQUAL

    @cached_property
    def default_time(self) -> float:
        return self.time(self.default)

    @cached_property
    def coarse_description(self) -> Floats:
        figures = zip(self.description, _LEVELS, strict=False)
        return np.array([np.searchsorted(levels, own) - 1.0 for own, levels in figures])

    def weights_at(self, point: Floats) -> Weights:
        """A point has a number from 0 to 1 for each score. Only their proportions matter."""
        own = np.clip(point, 0, 1)
        if self.is_exportable:
            # The first three are strategies of one plugin, and the last three have no plugin.
            own[: scores.BALANCED] *= np.arange(scores.BALANCED) == own[: scores.BALANCED].argmax()
            own[scores.EDGE :] = 0
        return tuple(np.rint(scores.HEAVIEST * own / (own.max() or 1)).astype(int).tolist())


def mean_time(scenario: Scenario, weights: Weights) -> float:
    from server_sim.labs.scoring.simulation import jit_loops

    return float(times_of(scenario, jit_loops.simulate(scenario, np.array(weights))[0]).mean())


def _described(s: Scenario) -> Floats:
    nodes, functions = s.nodes, s.functions
    calls = np.bincount(s.requests["function"], minlength=len(functions)) / len(s.requests)
    return np.array(
        [
            (nodes["site"] != CLOUD).mean(),
            (nodes["gpu"] > 0).mean(),
            calls @ (functions["gpu"] > 0),
            calls @ (functions["data"] > 0),
            min(len(nodes) / 100, 1),
            np.log10(s.speeds[CLOUD, -1]) - 1,
            *np.bincount(nodes["kind"], minlength=len(HARDWARE)) / len(nodes),
            *np.bincount(functions["kind"], calls, len(PROGRAMS)),
        ]
    )
