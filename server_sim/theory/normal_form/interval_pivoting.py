"""One step of the walk in `pivoting.py`, in floating point with a bound on every error.

Each entry of a tableau is an interval: a midpoint, and a radius that the true value lies within.
A sign is used only if it is certain. Otherwise the basis is marked as in doubt, and the caller
repeats the step in whole numbers. `compiled_walk.py` has numba compile these functions.
"""

import math
from typing import Any, NamedTuple

RULED_OUT, CANDIDATE, IN_DOUBT = range(3)

# Twice the relative error of one operation, and far more than an underflow can lose.
EPSILON = 2.0**-52
TINY = 1e-150
# The radii are rounded too, by far less than this factor.
SAFETY = 2.0


class Intervals(NamedTuple):
    """basic[i] = values[i] − Σ columns[j][i] × nonbasic[j], as in `Tableau` with a scale of 1.

    `origin`, `middle` and `radius` hold the columns and then the values, each with the objective
    last. `labels` are the nonbasic labels and then the basic ones.
    """

    origin: Any
    labels_at_origin: Any
    middle: Any
    radius: Any
    labels: Any
    # Room for the entering column's midpoints and radii, during a pivot.
    entering: Any
    # Arrays of one entry, since compiled code cannot change a tuple.
    largest_denominator: Any
    is_in_doubt: Any


def examine(walked: Intervals, answering: Intervals, basis: Any, steps: Any, zeros: Any) -> int:
    """Whether the vertex of this basis could be part of an equilibrium.

    `basis` is true for each nonbasic label. `steps` gets, for each label that a step away makes
    basic, the label that takes its place. `zeros` gets the labels that are zero at the vertex.
    """
    if not _move_to(walked, basis, True):
        return IN_DOUBT
    columns = len(walked.middle) - 1
    for at, label in enumerate(walked.labels):
        zeros[label] = at < columns or _sign_at(walked, columns, at - columns) == 0
    for column in range(columns):
        if _sign_at(walked, column, -1) > 0:
            row = _blocking_row(walked, column)
            if not walked.is_in_doubt[0] and _simplex_would_undo(walked, row, column):
                steps[walked.labels[column]] = walked.labels[columns + row]
    if walked.is_in_doubt[0]:
        return IN_DOUBT
    if _move_to(answering, basis, False) and _has_no_answer(answering, zeros):
        return RULED_OUT
    return CANDIDATE


def _move_to(tableau: Intervals, basis: Any, nonbasic: bool) -> bool:
    """Pivots until the labels for which `basis` equals `nonbasic` are the nonbasic ones.

    It starts from the origin, so that no error is carried from one basis to the next. It returns
    false if a pivot could be zero.
    """
    _reset(tableau)
    columns, rows = tableau.middle.shape[0] - 1, tableau.middle.shape[1] - 1
    for column in range(columns):
        if basis[tableau.labels[column]] != nonbasic:
            best, largest = -1, 0.0
            for row in range(rows):
                size = abs(tableau.middle[column, row])
                if size > largest and basis[tableau.labels[columns + row]] == nonbasic:
                    best, largest = row, size
            if not largest > SAFETY * tableau.radius[column, best]:
                return False
            _pivot(tableau, best, column)
    return True


def _reset(tableau: Intervals) -> None:
    for column in range(tableau.origin.shape[0]):
        for row in range(tableau.origin.shape[1]):
            tableau.middle[column, row] = tableau.origin[column, row]
            tableau.radius[column, row] = EPSILON * abs(tableau.origin[column, row])
    for at, label in enumerate(tableau.labels_at_origin):
        tableau.labels[at] = label
    tableau.largest_denominator[0], tableau.is_in_doubt[0] = 1.0, False


def _pivot(tableau: Intervals, row: int, column: int) -> None:
    middle, radius, entering = tableau.middle, tableau.radius, tableau.entering
    pivot, pivot_radius = middle[column, row], radius[column, row]
    # The leaving variable's column starts as a unit vector, and is then treated like the others.
    for i in range(middle.shape[1]):
        entering[0, i], entering[1, i] = middle[column, i], radius[column, i]
        middle[column, i], radius[column, i] = i == row, 0.0
    for j in range(middle.shape[0]):
        factor = middle[j, row] / pivot
        error = (radius[j, row] + abs(factor) * pivot_radius) / (abs(pivot) - pivot_radius)
        error += EPSILON * abs(factor) + TINY
        for i in range(middle.shape[1]):
            middle[j, i] -= factor * entering[0, i]
            carried = (abs(factor) + error) * entering[1, i] + error * abs(entering[0, i])
            radius[j, i] += carried + EPSILON * abs(middle[j, i]) + TINY
        middle[j, row], radius[j, row] = factor, error
    labels, basic = tableau.labels, middle.shape[0] - 1 + row
    labels[column], labels[basic] = labels[basic], labels[column]
    tableau.largest_denominator[0] *= abs(pivot) + pivot_radius


def _sign(tableau: Intervals, middle: float, radius: float) -> float:
    """1, 0 or −1. If it is not certain, the tableau is marked and the result is NaN.

    Every entry, and every determinant of entries, is a whole number divided by the product of
    the pivots. So one that is nearer to zero than the smallest such fraction is exactly zero.
    """
    if abs(middle) > SAFETY * radius:
        return math.copysign(1.0, middle)
    if SAFETY * (abs(middle) + radius) * tableau.largest_denominator[0] < 1:
        return 0.0
    tableau.is_in_doubt[0] = True
    return math.nan


def _sign_at(tableau: Intervals, column: int, row: int) -> float:
    return _sign(tableau, tableau.middle[column, row], tableau.radius[column, row])


def _determinant(
    tableau: Intervals, left: int, right: int, top: int, bottom: int
) -> tuple[float, float]:
    """The midpoint and radius of the 2×2 determinant where these columns and rows cross."""
    falling, falling_radius = _product(tableau, left, top, right, bottom)
    rising, rising_radius = _product(tableau, left, bottom, right, top)
    return falling - rising, falling_radius + rising_radius


def _product(tableau: Intervals, j: int, i: int, k: int, h: int) -> tuple[float, float]:
    """Of the entries [j, i] and [k, h]. The radius also covers rounding in one later sum."""
    first, second = tableau.middle[j, i], tableau.middle[k, h]
    carried = tableau.radius[j, i] * (abs(second) + tableau.radius[k, h])
    carried += abs(first) * tableau.radius[k, h]
    return first * second, carried + EPSILON * abs(first * second) + TINY


def _blocking_row(tableau: Intervals, column: int) -> int:
    """The row that reaches zero first as this column's variable grows."""
    best = -1
    for row in range(tableau.middle.shape[1] - 1):
        if _sign_at(tableau, column, row) > 0 and (
            best < 0 or _blocks_before(tableau, column, row, best)
        ):
            best = row
    return best


def _blocks_before(tableau: Intervals, column: int, row: int, rival: int) -> bool:
    """The lexicographic ratio test, with the labels that were basic at the origin as the nudges."""
    columns = len(tableau.middle) - 1
    order = _sign(tableau, *_determinant(tableau, columns, column, row, rival))
    for at in range(columns, len(tableau.labels)):
        if order != 0:
            break
        nudged = tableau.labels_at_origin[at]
        order = (tableau.labels[columns + row] == nudged) * 1.0
        order -= tableau.labels[columns + rival] == nudged
        for other in range(columns):
            if tableau.labels[other] == nudged:
                order = _sign(tableau, *_determinant(tableau, other, column, row, rival))
    return order < 0


def _simplex_would_undo(tableau: Intervals, row: int, column: int) -> bool:
    """By the rule of `Tableau.steps_away`. The labels below `columns` are the player's own."""
    columns = len(tableau.middle) - 1
    leaving = tableau.labels[columns + row]
    cost, cost_radius = tableau.middle[column, -1], tableau.radius[column, -1]
    for other in range(columns):
        label = tableau.labels[other]
        if other == column or label < columns <= leaving:
            continue
        after, radius = _determinant(tableau, column, other, row, -1)
        if leaving < columns <= label:
            is_preferred = _sign(tableau, after, radius) < 0
        else:
            order = _sign(tableau, after + cost, radius + cost_radius + EPSILON * abs(after + cost))
            is_preferred = order < 0 or (order == 0 and label < leaving)
        if is_preferred:
            return False
    return True


def _has_no_answer(answering: Intervals, zeros: Any) -> bool:
    """Whether a row is certainly negative, and no variable that may be positive can raise it.

    In an equilibrium, a label may be positive in the answer only if it is zero at the vertex.
    """
    columns = len(answering.middle) - 1
    for row in range(answering.middle.shape[1] - 1):
        is_stuck = _sign_at(answering, columns, row) < 0
        for column in range(columns):
            if is_stuck and zeros[answering.labels[column]]:
                is_stuck = _sign_at(answering, column, row) >= 0
        if is_stuck:
            return True
    return False
