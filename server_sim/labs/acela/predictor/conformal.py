"""Conformal calibration: stretch predictions by as much as the latest finished tasks called for."""

from functools import lru_cache

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.labs.acela.data.tasks import Tasks

# The short memory answers a change quickly, and the long one outlasts a run of easy tasks.
MEMORIES, BETWEEN_UPDATES = (1000, 5000), 50
CONFIDENCE = 0.99
# Tasks come in bursts of their like, so this part of the misses that are allowed is kept back.
RESERVE = 0.2
# As the log of a factor.
MAX_SHIFT = 12.0
_JUST_OVER = 1e-6


def shortfalls(duration: Floats, predicted: Floats, lowest: Floats, highest: Floats) -> Floats:
    """The shift that each needed, given the bounds that its prediction is held within."""
    needed = np.log(duration / predicted) + _JUST_OVER
    return np.where(duration < lowest, -np.inf, np.where(duration >= highest, np.inf, needed))


def aim_for(slo: float) -> float:
    return slo + RESERVE * (1 - slo)


def shift_for(needed: Floats, slo: float) -> float:
    """Enough for the aim, with 99% confidence, by either memory. `needed` has the latest last."""

    def enough(latest: Floats) -> float:
        rank = min(_rank(len(latest), aim_for(slo)), len(latest) - 1)
        return float(np.partition(latest, rank)[rank]) if len(latest) else 0.0

    return min(max(0.0, *(enough(needed[-count:]) for count in MEMORIES)), MAX_SHIFT)


def shifts_over_time(tasks: Tasks, needed: Floats, slo: float) -> Floats:
    """For each task, from those that had finished before its time."""
    by_end = np.argsort(tasks.finished_at, kind="stable")
    counts = np.searchsorted(tasks.finished_at[by_end], tasks.time[::BETWEEN_UPDATES])
    in_order = needed[by_end]
    shifts = [shift_for(in_order[:count], slo) for count in counts]
    return np.repeat(shifts, BETWEEN_UPDATES)[: len(tasks)]


@lru_cache(maxsize=max(MEMORIES))
def _rank(count: int, slo: float) -> int:
    from scipy.special import bdtr

    return int(np.searchsorted(bdtr(np.arange(count + 1), count, slo), CONFIDENCE))
