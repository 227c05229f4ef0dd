"""Learning the speeds by tabular Q-learning under changing loads, and tuning the controller.

The gains are chosen on loads and seeds of their own. Dual ascent gets as many tries as CLASP.
"""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.labs.clasp.dynamics import FASTEST, Counts, arrivals_at, power
from server_sim.labs.clasp.model import BACKLOGS, LOAD_BINS, SpeedPolicy
from server_sim.labs.clasp.optimum import least_power
from server_sim.labs.clasp.rollouts import roll_out
from server_sim.labs.outcome import seeded_rng
from server_sim.pid_controller import Gains
from server_sim.progress import Progress, unwatched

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


STEADY_LOADS, STEADY_STEPS = (1.6, 2.2, 2.8), 200_000
JUMPS, STEPS_BETWEEN_JUMPS, WINDOW, ROLLOUTS = (2.6, 1.7, 3.1, 4.4, 2.2, 3.3), 2000, 100, 30
# Quick control wastes power. This much over the optimum is allowed.
WASTE_ALLOWED = 0.0125
PID = [
    Gains(integral, proportional, derivative, 0.01)
    for integral, proportional, derivative in product(
        (0.002, 0.004, 0.008, 0.016), (0.4, 0.8, 1.6, 3.2), (0.0, 2.0)
    )
]
DUAL_ASCENT = [Gains(float(step)) for step in np.geomspace(0.0005, 0.05, len(PID))]


def tuned(
    policy: SpeedPolicy,
    tried: Iterable[Gains],
    target: float,
    seed: int,
    progress: Progress = unwatched,
) -> SpeedPolicy:
    """The one that stays nearest the target when the load jumps, of those that waste little."""
    rng, policies = seeded_rng("select", seed), [policy._replace(gains=gains) for gains in tried]
    best = {load: least for load in STEADY_LOADS if (least := least_power(load, target))}
    steady = [arrivals_at([load], STEADY_STEPS, rng) for load in best]
    jumping = [arrivals_at(JUMPS, STEPS_BETWEEN_JUMPS, rng) for _rollout in range(ROLLOUTS)]
    can_be_kept = [bool(least_power(load, target)) for load in JUMPS]
    counted = np.repeat(can_be_kept, STEPS_BETWEEN_JUMPS // WINDOW)

    def faults(at: int) -> tuple[float, float]:
        progress(at / len(policies))
        powers = roll_out(policies[at], target, steady).power[:, 0]
        waste = float(np.max(powers / list(best.values()))) - 1
        rates = roll_out(policies[at], target, jumping, WINDOW).rate_over_time
        return max(waste, WASTE_ALLOWED), float(abs(rates[counted] - target).mean())

    return policies[min(range(len(policies)), key=faults)]
