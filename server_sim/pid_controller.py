"""A PID controller that sets the price of a violation. Numba can compile it as it stands."""

from typing import NamedTuple


class Gains(NamedTuple):
    """`smoothing` is the weight of a new error in the mean that the other two terms see."""

    integral: float
    proportional: float = 0.0
    derivative: float = 0.0
    smoothing: float = 1.0


class Control(NamedTuple):
    price: float
    summed: float
    mean_error: float = 0.0


def steer(gains: Gains, before: Control, error: float, highest: float) -> Control:
    """`error` is the violations less those that the target allows.

    The sum stays among the prices that have an effect, so that it cannot wind up.
    """
    mean = before.mean_error + gains.smoothing * (error - before.mean_error)
    summed = min(max(before.summed + gains.integral * error, 0.0), highest)
    price = summed + gains.proportional * mean + gains.derivative * (mean - before.mean_error)
    return Control(min(max(price, 0.0), highest), summed, mean)
