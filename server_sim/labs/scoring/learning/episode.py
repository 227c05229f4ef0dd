"""One short series of trials, as an agent sees it."""

from typing import NamedTuple

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.labs.scoring.simulation.problem import COARSE, DETAILED, Problem, Weights
from server_sim.labs.scoring.simulation.scores import HEAVIEST, NAMES

TRIALS, ACTIONS = 10, len(NAMES)
# The weights, how they did, and a 1 that tells it from an empty frame.
FRAME = ACTIONS + 2
MAX_SEEN = 5.0
# A small weight decides where the large ones tie, so the scale is finer there.
POWER = 3


class ObservationSettings(NamedTuple):
    """Each ablation changes one of these."""

    frames: int = TRIALS - 1
    is_coarse: bool = True
    rewards_improvement: bool = True

    @property
    def width(self) -> int:
        return (COARSE if self.is_coarse else DETAILED) + 3 + self.frames * FRAME


STACKED, UNSTACKED = ObservationSettings(), ObservationSettings(frames=1)


class Episode:
    """`gain` is how far the best trial so far is below the default's time, as a share.

    Its frames are the latest trial and the best before it, in order of how they did.
    """

    def __init__(self, problem: Problem, view: ObservationSettings) -> None:
        self._problem, self._view = problem, view
        self._frames = np.zeros((view.frames, FRAME))
        self.trials: list[tuple[Weights, float]] = []
        self.gain = 0.0

    def seen(self) -> Floats:
        problem = self._problem
        description = problem.coarse_description if self._view.is_coarse else problem.description
        standing = [problem.is_exportable, 2 * len(self.trials) / TRIALS - 1, 2 * self.gain]
        return np.concatenate([description, standing, self._frames.ravel()])

    def step(self, action: Floats) -> float:
        """Each of the action's numbers is from −1 to 1. Returns the reward."""
        weights = self._problem.weights_at(((action + 1) / 2) ** POWER)
        self.trials.append((weights, time := self._problem.time(weights)))
        ratio = time / self._problem.default_time
        result = np.clip(-2 * np.log(ratio), -MAX_SEEN, MAX_SEEN)
        self._frames[1:] = self._frames[:-1]
        self._frames[0] = [*(2 * (np.array(weights) / HEAVIEST) ** (1 / POWER) - 1), result, 1]
        self._frames = self._frames[np.lexsort(-self._frames[:, -2:].T)]
        before, self.gain = self.gain, max(self.gain, 1 - ratio)
        return self.gain - before if self._view.rewards_improvement else -time / 100
