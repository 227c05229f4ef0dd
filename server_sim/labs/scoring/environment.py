"""The problem with Gymnasium's API, for trying other agents on it."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from server_sim.labs.scoring.learning.episode import (
    ACTIONS,
    MAX_SEEN,
    STACKED,
    TRIALS,
    Episode,
    ObservationSettings,
)
from server_sim.labs.scoring.simulation.generator import Setting, generated
from server_sim.labs.scoring.simulation.problem import Problem

_Numbers = NDArray[np.float32]


class TuningEnv(gymnasium.Env[_Numbers, _Numbers]):
    """Learning to Score's problem as a Gymnasium environment: tuning a scheduler's weights.

    An episode is ten trials on a new cluster and workload. An action is a number from −1 to 1 for
    each score. The rewards add up to the share by which the best trial beats the default weights.

    Args:
        setting: "seen" for clusters like those in training, or "unseen".
        exportable: Whether to tune only the scores that stock Kubernetes has.
        view: What the observation holds, and how the reward is counted.
    """

    def __init__(
        self,
        setting: Setting = "seen",
        exportable: bool = False,
        view: ObservationSettings = STACKED,
    ) -> None:
        self._setting, self._is_exportable, self._view = setting, exportable, view
        self.observation_space = spaces.Box(-MAX_SEEN, MAX_SEEN, (view.width,))
        self.action_space = spaces.Box(-1, 1, (ACTIONS,))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Numbers, dict[str, Any]]:
        super().reset(seed=seed)
        problem = Problem.of([generated(self.np_random, self._setting)], self._is_exportable)
        self._episode = Episode(problem, self._view)
        return self._episode.seen().astype(np.float32), {"mean_time": problem.default_time}

    def step(self, action: _Numbers) -> tuple[_Numbers, float, bool, bool, dict[str, Any]]:
        reward = self._episode.step(np.asarray(action, float))
        weights, time = self._episode.trials[-1]
        seen, has_ended = (
            self._episode.seen().astype(np.float32),
            len(self._episode.trials) >= TRIALS,
        )
        return seen, reward, has_ended, False, {"weights": weights, "mean_time": time}
