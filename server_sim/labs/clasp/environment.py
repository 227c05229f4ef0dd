"""The problem with Gymnasium's API, for trying other agents on it."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from server_sim.labs.clasp.dynamics import FASTEST, MAX_ARRIVALS, power, serve

Seen = NDArray[np.int64]


class SpeedEnv(gymnasium.Env[Seen, np.int64]):
    """CLASP's problem as a Gymnasium environment: choosing a server's speed in each step.

    An observation is the numbers of carried and new jobs. An action is the speed minus one. The
    reward is −power − price × dropped jobs, and each step's info has the dropped jobs as `cost`.

    Args:
        load: The mean number of jobs that arrive in a step. `reset` takes another as an option.
        price: The price of a dropped job.
        steps: The length of an episode.
    """

    def __init__(self, load: float = 2.5, price: float = 0.0, steps: int = 200_000) -> None:
        self.load, self.price, self.steps = load, price, steps
        self.observation_space = spaces.MultiDiscrete([MAX_ARRIVALS + 1] * 2)
        self.action_space = spaces.Discrete(FASTEST)
        self._carried = self._new = self._step = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        super().reset(seed=seed)
        self.load = (options or {}).get("load", self.load)
        self._carried = self._step = 0
        return self._let_jobs_arrive(), {}

    def step(self, action: np.int64) -> tuple[Seen, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"the action must be from 0 to {FASTEST - 1}, not {action!r}")
        speed = int(action) + 1
        dropped, self._carried = serve(self._carried, self._new, speed)
        info = {"cost": dropped, "arrived": self._new, "power": power(speed)}
        self._step += 1
        reward = -power(speed) - self.price * dropped
        return self._let_jobs_arrive(), reward, False, self._step >= self.steps, info

    def _let_jobs_arrive(self) -> Seen:
        self._new = min(int(self.np_random.poisson(self.load)), MAX_ARRIVALS)
        return np.array([self._carried, self._new])
