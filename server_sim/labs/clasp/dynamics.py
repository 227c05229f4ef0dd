"""One server with four speeds. A job that is not served in its own step or the next is dropped."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

FASTEST = 4
MAX_ARRIVALS = 12

Counts = NDArray[np.int8]


def serve(carried: int, new: int, speed: int) -> tuple[int, int]:
    """The jobs that are dropped, and those carried into the next step. The oldest go first."""
    return max(carried - speed, 0), max(new - max(speed - carried, 0), 0)


def power(speed: int) -> float:
    return 0.25 + 0.75 * (speed / FASTEST) ** 3


def arrival_probabilities(load: float) -> list[float]:
    fewer = [math.exp(-load) * load**n / math.factorial(n) for n in range(MAX_ARRIVALS)]
    return [*fewer, max(1 - sum(fewer), 0.0)]


def arrivals_at(loads: Sequence[float] | ArrayLike, steps: int, rng: np.random.Generator) -> Counts:
    """So many steps at each load in turn."""
    return np.minimum(rng.poisson(np.repeat(loads, steps)), MAX_ARRIVALS).astype(np.int8)
