"""The walk of a large polytope. Import this only for a large game, since numba is large.

It visits the same bases as `Tableau.walk`, many at a time. A basis is a row of booleans, true for
each nonbasic label. Compiled floating point takes the steps that it is certain of, and whole
numbers take the rest.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from server_sim import jit
from server_sim.progress import Progress
from server_sim.theory.normal_form import interval_pivoting
from server_sim.theory.normal_form.interval_pivoting import CANDIDATE, IN_DOUBT, Intervals
from server_sim.theory.normal_form.pivoting import Tableau

# A search in parts is cut into at least this many branches, which are dealt out like cards.
BRANCHES = 4000
# Progress is reported between batches, so this bounds how long a cancelled solve goes on.
BATCH_SIZE = 1024

jit.offer_to_compiled_code(interval_pivoting)


@jit.compiled_without_allocating
def _examine_all(
    walked: Intervals, answering: Intervals, bases: Any, steps: Any, zeros: Any, verdicts: Any
) -> None:
    for at in range(len(bases)):
        verdicts[at] = interval_pivoting.examine(walked, answering, bases[at], steps[at], zeros[at])


def candidates(
    walked: Tableau, answering: Tableau, part: int, parts: int, progress: Progress
) -> Iterator[int]:
    """The zeros of the vertices that could be in an equilibrium. Some may come more than once.

    Every part walks the top of the tree, and then its own share of the branches.
    """
    walk = _Walk(walked, answering, progress)
    labels = range(len(walked.basic) + len(walked.nonbasic))
    branches = np.isin([labels], walked.nonbasic)
    while parts > 1 and 0 < len(branches) < BRANCHES:
        branches = yield from walk.descend(branches)
    yield from walk.to_the_end(branches[part::parts])
    progress(1)


@dataclass
class _Level:
    """One depth of the search tree. `children` is how many the `visited` bases have had."""

    waiting: Any
    visited: int = 0
    children: int = 0


class _Walk:
    def __init__(self, walked: Tableau, answering: Tableau, progress: Progress) -> None:
        self._exact, self._progress, self._done = walked, progress, 0.0
        self._walked, self._answering = as_intervals(walked), as_intervals(answering)

    def to_the_end(self, branches: Any) -> Iterator[int]:
        """Takes a random batch of the deepest bases each time, so that it samples the tree."""
        shuffled = np.random.default_rng(0).permutation
        levels, depth = [_Level(shuffled(branches))], 0
        while depth >= 0:
            level = levels[depth]
            if len(level.waiting):
                batch, level.waiting = level.waiting[:BATCH_SIZE], level.waiting[BATCH_SIZE:]
                children = yield from self.descend(batch)
                level.visited += len(batch)
                level.children += len(children)
                if (depth := depth + 1) == len(levels):
                    levels.append(_Level(None))
                levels[depth].waiting = shuffled(children)
                if not len(children):
                    self._done = max(self._done, _fraction_visited(levels))
            else:
                depth -= 1

    def descend(self, bases: Any) -> Generator[int, None, Any]:
        """Yields the candidates among these bases, and returns the bases one step further on."""
        self._progress(self._done)
        steps, zeros = np.full(bases.shape, -1, np.int16), np.zeros_like(bases)
        verdicts = np.zeros(len(bases), np.int8)
        _examine_all(self._walked, self._answering, bases, steps, zeros, verdicts)
        yield from map(_as_bits, zeros[verdicts == CANDIDATE])
        # In this order, each is only a few pivots away from the one before.
        for at in sorted(np.flatnonzero(verdicts == IN_DOUBT), key=lambda at: bases[at].tobytes()):
            self._progress(self._done)
            yield self._examine_exactly(bases[at], steps[at])
        return _after(bases, steps)

    def _examine_exactly(self, basis: Any, steps: Any) -> int:
        self._exact = tableau = self._exact.at(_as_bits(basis))
        steps[:] = -1
        for row, column, _size in tableau.steps_away():
            steps[tableau.nonbasic[column]] = tableau.basic[row]
        return tableau.zeros()


def _fraction_visited(levels: list[_Level]) -> float:
    """Supposes that a waiting basis has as many descendants as those visited at its depth."""
    left = branch_size = 0.0
    for level in reversed(levels):
        branch_size = 1 + branch_size * level.children / max(level.visited, 1)
        left += branch_size * len(level.waiting)
    visited = sum(level.visited for level in levels)
    return visited / (visited + left)


def as_intervals(origin: Tableau) -> Intervals:
    entries = np.array([*origin.columns, origin.values], float)
    labels = np.array([*origin.nonbasic, *origin.basic])
    return Intervals(
        origin=entries,
        labels_at_origin=labels,
        middle=np.empty_like(entries),
        radius=np.empty_like(entries),
        labels=np.empty_like(labels),
        entering=np.empty((2, entries.shape[1])),
        largest_denominator=np.empty(1),
        is_in_doubt=np.empty(1, bool),
    )


def _after(bases: Any, steps: Any) -> Any:
    parents, entering = np.nonzero(steps >= 0)
    children, each = bases[parents], np.arange(len(parents))
    children[each, entering] = False
    children[each, steps[parents, entering]] = True
    return children


def _as_bits(labels: Any) -> int:
    return int.from_bytes(np.packbits(labels, bitorder="little"), "little")
