"""Tabular Q-learning under loads that keep changing."""

from collections.abc import Iterator

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.labs.clasp.dynamics import FASTEST, Counts, arrivals_at, power
from server_sim.labs.clasp.model import BACKLOGS, LOAD_BINS
from server_sim.labs.outcome import seeded_rng
from server_sim.pid_controller import Gains

LESSONS = 40
STEPS_AT_A_LOAD = 1000
LOADS = (0.25, 4.5)
EXPLORATION = 0.4
UNTUNED = Gains(0.002, 0.5, 0.0, 0.01)


def learned_speeds(prices: Floats, target: float, steps: int, seed: int) -> Iterator[Counts]:
    """The best speeds so far, after each of the `LESSONS`."""
    from server_sim.labs.clasp import jit_loops

    rng, shape = seeded_rng("train", seed), (LOAD_BINS, *BACKLOGS, FASTEST)
    # As if it were full speed for ever, so that a state that is seldom seen does not look good.
    values = np.full((*shape, len(prices) or 1), -power(FASTEST) / (1 - jit_loops.DISCOUNT))
    visits = np.zeros(shape)
    for _lesson in range(LESSONS):
        loads = rng.uniform(*LOADS, max(1, steps // LESSONS // STEPS_AT_A_LOAD))
        arrivals = arrivals_at(loads, STEPS_AT_A_LOAD, rng)
        tries = rng.integers(1, FASTEST + 1, len(arrivals), np.int8)
        tries[rng.random(len(arrivals)) > EXPLORATION] = 0
        jit_loops.q_learning(values, visits, prices, UNTUNED, target, arrivals, tries)
        # Of speeds that look alike, such as those never tried, the fastest.
        speeds = FASTEST - values[..., ::-1, :].argmax(axis=-2)
        yield np.ascontiguousarray(np.moveaxis(speeds, -1, 0), np.int8)
