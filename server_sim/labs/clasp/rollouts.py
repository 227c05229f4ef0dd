"""Running a policy on some arrivals, and measuring it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.labs.clasp.dynamics import FASTEST, Counts, power
from server_sim.labs.clasp.model import SpeedPolicy

_POWERS = np.array([power(speed) for speed in range(FASTEST + 1)])


@dataclass(frozen=True)
class Rollouts:
    """Means over a window of steps, for each rollout and window."""

    arrived: Floats
    dropped: Floats
    power: Floats
    price: Floats

    @property
    def rate_of_each(self) -> Floats:
        return np.asarray(self.dropped.sum(axis=1) / np.maximum(self.arrived.sum(axis=1), 1e-12))

    @property
    def rate_over_time(self) -> Floats:
        return np.asarray(self.dropped.sum(axis=0) / np.maximum(self.arrived.sum(axis=0), 1e-12))


def roll_out(
    policy: SpeedPolicy, target: float, arrivals: Sequence[Counts], window: int | None = None
) -> Rollouts:
    """With no `window`, a whole rollout is one. A last window that is not full is left out."""
    from server_sim.labs.clasp.jit_loops import rollout

    def measured(own: Counts) -> list[Floats]:
        speeds, drops, prices = rollout(policy, target, own)
        size = window or len(own)
        series = (each[: len(own) // size * size] for each in (own, drops, _POWERS[speeds], prices))
        return [each.reshape(-1, size).mean(axis=1) for each in series]

    return Rollouts(*np.swapaxes([measured(each) for each in arrivals], 0, 1))
