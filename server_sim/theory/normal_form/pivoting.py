"""The polytope {x ≥ 0 : Mx ≤ 1}, walked in whole numbers so that a tie is exactly a tie.

Ties between rows are broken lexicographically, as if the right-hand sides were nudged apart. The
nudged polytope is simple, and every true vertex is among its bases. The walk is Avis and Fukuda's
reverse search: it follows the simplex method's paths to the start backwards, so it needs no
record of where it has been.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from server_sim.progress import Progress, unwatched
from server_sim.theory.normal_form.game import Matrix

# A branch holds roughly this many times more bases for each further way on. Only progress uses it.
_GROWTH = 2.5


@dataclass(slots=True)
class Tableau:
    """scale × basic[i] = values[i] − Σ columns[j][i] × nonbasic[j], with the objective last.

    A variable is known by its label. `nudged` are the labels that were basic at the start.
    """

    values: list[int]
    columns: list[list[int]]
    basic: list[int]
    nonbasic: list[int]
    scale: int
    nudged: Sequence[int]

    @classmethod
    def at_origin(cls, rows: Matrix, own: Sequence[int], slack: Sequence[int]) -> "Tableau":
        """Payoffs are shifted to 1 or more, which bounds the polytope and changes no best reply."""
        shift = 1 - min(map(min, rows))
        shifted = [[entry + shift for entry in row] for row in rows]
        units = [math.lcm(*(entry.denominator for entry in row)) for row in shifted]
        whole = [[int(e * unit) for e in row] for row, unit in zip(shifted, units, strict=True)]
        columns = [[*column, 1] for column in zip(*whole, strict=True)]
        return cls([*units, 0], columns, list(slack), list(own), 1, slack)

    def zeros(self) -> int:
        """A bit for each label that is zero here."""
        pairs = zip(self.basic, self.values, strict=False)
        return sum(1 << n for n in (*self.nonbasic, *(label for label, v in pairs if not v)))

    def mixture(self, labels: Sequence[int]) -> tuple[Fraction, ...]:
        value = dict(zip(self.basic, self.values, strict=False))
        total = sum(value.get(label, 0) for label in labels)
        return tuple(Fraction(value.get(label, 0), total) for label in labels)

    def face(self, zeros: int) -> "Tableau | None":
        """From the origin: a start on the face where these labels are zero, if there is one."""
        rows = [row for row, label in enumerate(self.basic) if zeros >> label & 1]

        def with_sum(entries: list[int]) -> list[int]:
            return [*entries[:-1], sum(entries[row] for row in rows)]

        free = [at for at, label in enumerate(self.nonbasic) if not zeros >> label & 1]
        columns = [with_sum(self.columns[at]) for at in free]
        nonbasic = [self.nonbasic[at] for at in free]
        end = Tableau(with_sum(self.values), columns, self.basic, nonbasic, 1, self.nudged).lowest()
        if end.values[-1]:
            return None
        free = [at for at, column in enumerate(end.columns) if not column[-1]]
        columns = [[*end.columns[at][:-1], end.scale] for at in free]
        nonbasic = [end.nonbasic[at] for at in free]
        return Tableau(end.values, columns, end.basic, nonbasic, end.scale, end.basic)

    def lowest(self) -> "Tableau":
        """Where the objective is least, by the simplex method."""
        tableau = self
        while (best := max((c[-1], at) for at, c in enumerate(tableau.columns)))[0] > 0:
            tableau = tableau._pivoted(tableau._blocking_row(best[1]), best[1])
        return tableau

    def at(self, nonbasic: int) -> "Tableau":
        """The tableau of another basis, which is given as a bit for each nonbasic label."""
        tableau = self
        for column, label in enumerate(self.nonbasic):
            if not nonbasic >> label & 1:
                rows = zip(tableau.basic, tableau.columns[column], strict=False)
                usable = (row for row, (n, entry) in enumerate(rows) if entry and nonbasic >> n & 1)
                tableau = tableau._pivoted(next(usable), column)
        if tableau.scale > 0:
            return tableau
        values, *columns = ([-v for v in old] for old in (tableau.values, *tableau.columns))
        return replace(tableau, values=values, columns=columns, scale=-tableau.scale)

    def walk(self, progress: Progress = unwatched) -> Iterator["Tableau"]:
        """Every basis, this one first. A vertex with ties may have several."""
        tableau, share, done = self, 1.0, 0.0
        waiting = []
        while True:
            yield tableau
            if steps := list(tableau.steps_away()):
                share /= sum(size for _row, _column, size in steps)
                waiting += [(tableau, row, column, share * size) for row, column, size in steps]
            else:
                progress(done := done + share)
            if not waiting:
                return
            parent, row, column, share = waiting.pop()
            tableau = parent._pivoted(row, column)

    def _pivoted(self, row: int, column: int) -> "Tableau":
        entering, scale = self.columns[column], self.scale
        pivot = entering[row]

        def eliminated(old: list[int]) -> list[int]:
            kept = old[row]
            new = [(pivot * v - kept * e) // scale for v, e in zip(old, entering, strict=True)]
            new[row] = kept
            return new

        leaving = [-entry for entry in entering]
        leaving[row] = scale
        columns = [leaving if old is entering else eliminated(old) for old in self.columns]
        basic, nonbasic = self.basic.copy(), self.nonbasic.copy()
        basic[row], nonbasic[column] = nonbasic[column], basic[row]
        return Tableau(eliminated(self.values), columns, basic, nonbasic, pivot, self.nudged)

    def _blocking_row(self, column: int) -> int:
        """The row that reaches zero first as this column's variable grows."""
        entering = self.columns[column]
        rows = _least_ratios(self.values, entering, range(len(self.basic)))
        for label in self.nudged:
            if len(rows) == 1:
                break
            if label in self.nonbasic:
                rows = _least_ratios(self.columns[self.nonbasic.index(label)], entering, rows)
            else:
                rows = [row for row in rows if self.basic[row] != label]
        return rows[0]

    def steps_away(self) -> Iterator[tuple[int, int, float]]:
        """The pivots that the simplex method would undo, on its way back to the start.

        Of the columns that lead back, it prefers those that were basic at the start, which keeps
        the search tree shallow. Then it takes the steepest, and then the least label.
        """
        costs = [column[-1] for column in self.columns]
        are_own = [label not in self.nudged for label in self.nonbasic]
        for column, cost in enumerate(costs):
            if cost > 0:
                row = self._blocking_row(column)
                pivot, ways_on = self.columns[column][row], 0
                back = self.basic[row] not in self.nudged, -cost * self.scale, self.basic[row]
                for other, label in enumerate(self.nonbasic):
                    after = pivot * costs[other] - cost * self.columns[other][row]
                    if after > 0:
                        ways_on += 1
                    elif after < 0 and (are_own[other], after, label) < back:
                        break
                else:
                    yield row, column, _GROWTH**ways_on


def _least_ratios(above: list[int], below: list[int], rows: Sequence[int]) -> list[int]:
    least: list[int] = []
    top, bottom = 1, 0
    for row in rows:
        if (divisor := below[row]) > 0:
            here, so_far = above[row] * bottom, top * divisor
            if here < so_far:
                least, top, bottom = [row], above[row], divisor
            elif here == so_far:
                least.append(row)
    return least


def minimax(rows: Matrix) -> tuple[Fraction, tuple[Fraction, ...]]:
    """The least that a mixture of columns can hold the best row's payoff to, and that mixture."""
    own = range(len(rows[0]))
    mixture = (
        Tableau.at_origin(rows, own, range(len(own), len(own) + len(rows))).lowest().mixture(own)
    )
    return max(expected(row, mixture) for row in rows), mixture


def expected(payoffs: Sequence[Fraction], probabilities: Sequence[Fraction]) -> Fraction:
    return sum((p * c for p, c in zip(payoffs, probabilities, strict=True) if c), Fraction())
