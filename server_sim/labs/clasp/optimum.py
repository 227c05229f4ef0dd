"""The best that any policy can do, worked out exactly."""

from functools import lru_cache
from itertools import product

import numpy as np

from server_sim.labs.clasp.dynamics import (
    FASTEST,
    MAX_ARRIVALS,
    Counts,
    arrival_probabilities,
    power,
    serve,
)

SWEEPS = 200


@lru_cache(maxsize=256)
def least_power(load: float, target: float) -> float | None:
    """Finds the least power that any policy can use, by a linear programme.

    Args:
        load: The mean number of jobs that arrive in a step.
        target: The share of the jobs that may be dropped.

    Returns:
        The mean power, or None if even full speed drops more than the target.
    """
    from scipy.optimize import linprog

    counts, probabilities = range(MAX_ARRIVALS + 1), np.array(arrival_probabilities(load))
    cases = list(product(counts, counts, range(1, FASTEST + 1)))
    # A state is left as often as it is reached.
    balance = np.zeros((len(counts), len(counts), len(cases)))
    for at, (carried, new, speed) in enumerate(cases):
        balance[carried, new, at] += 1
        balance[serve(carried, new, speed)[1], :, at] -= probabilities
    equal = np.vstack([balance.reshape(-1, len(cases))[1:], np.ones(len(cases))])
    found = linprog(
        [power(speed) for _carried, _new, speed in cases],
        A_ub=[[serve(*case)[0] for case in cases]],
        b_ub=[target * (probabilities @ counts)],
        A_eq=equal,
        b_eq=np.eye(len(equal))[-1],
    )
    return float(found.fun) if found.success else None


def best_speeds(load: float, price: float) -> Counts:
    """By carried and new: for the least power + `price` × dropped, by value iteration."""
    counts, speeds = range(MAX_ARRIVALS + 1), range(1, FASTEST + 1)
    served = np.array([[[serve(c, n, s) for s in speeds] for n in counts] for c in counts])
    costs = np.array(list(map(power, speeds))) + price * served[..., 0]
    probabilities, values = np.array(arrival_probabilities(load)), np.zeros(len(counts))
    for _sweep in range(SWEEPS):
        ahead = costs + values[served[..., 1]]
        values = ahead.min(axis=-1) @ probabilities
        values -= values[0]
    return np.asarray(ahead.argmin(axis=-1) + 1, np.int8)
