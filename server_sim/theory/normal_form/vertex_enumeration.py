"""Extreme equilibria of two players, as pairs of vertices of their best-response polytopes."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache

from server_sim.progress import Progress
from server_sim.theory.normal_form.dominance import undominated
from server_sim.theory.normal_form.game import Game, Matrix, estimated_work
from server_sim.theory.normal_form.pivoting import Tableau

# Up to 11×11, Python is done before numba would have been loaded.
MAX_WORK_IN_PYTHON = 2_000_000

Mixture = tuple[Fraction, ...]


def extreme_pairs(
    game: Game, progress: Progress, part: int = 0, parts: int = 1
) -> Iterator[tuple[Mixture, Mixture]]:
    """Walks the polytope of the player with fewer moves, and finds the answers to each vertex.

    With several `parts`, each finds some of the pairs, and a pair may be found by more than one.
    """
    kept = undominated(game)
    first, second = (0, 1) if len(kept[0]) <= len(kept[1]) else (1, 0)
    count = len(kept[0]) + len(kept[1])
    labels = {first: range(len(kept[first])), second: range(len(kept[first]), count)}

    def payoffs(player: int) -> Matrix:
        matrix = game.matrix(player)
        return [[matrix[move][other] for other in kept[1 - player]] for move in kept[player]]

    def mixture(player: int, tableau: Tableau) -> Mixture:
        by_move = dict(zip(kept[player], tableau.mixture(labels[player]), strict=True))
        return tuple(by_move.get(move, Fraction()) for move in range(game.shape[player]))

    walked = Tableau.at_origin(payoffs(second), labels[first], labels[second])
    answering = Tableau.at_origin(payoffs(first), labels[second], labels[first])
    sieve = _Sieve(payoffs(first), answering)
    done = 0.0

    def note(fraction: float) -> None:
        nonlocal done
        progress(done := fraction)

    if estimated_work(len(kept[0]), len(kept[1])) > MAX_WORK_IN_PYTHON:
        from server_sim.theory.normal_form.compiled_walk import candidates

        vertices = candidates(walked, answering, part, parts, note)
    else:
        vertices = (tableau.zeros() for tableau in walked.walk(note) if part == 0)
    seen = set()
    for zeros in vertices:
        used, replies = ~zeros & ((1 << len(labels[first])) - 1), zeros >> len(labels[first])
        if zeros in seen or not used or not sieve.passes(used, replies):
            continue
        seen.add(zeros)
        if face := answering.face(~zeros):
            vertex = walked.face(zeros)
            assert vertex is not None
            own = mixture(first, vertex)
            for answer in _vertices(face, lambda _fraction: progress(done)):
                other = mixture(second, answer)
                yield (other, own) if first else (own, other)


def _vertices(start: Tableau, progress: Progress) -> Iterator[Tableau]:
    with_ties = set()
    for tableau in start.walk(progress):
        if (zeros := tableau.zeros()) not in with_ties:
            yield tableau
        if zeros.bit_count() > len(tableau.nonbasic):
            with_ties.add(zeros)


class _Sieve:
    """Exact shortcuts that rule out nearly every vertex before its face is looked for."""

    def __init__(self, payoffs: Matrix, answering: Tableau) -> None:
        self._columns, self._units = answering.columns, answering.values
        # For each move and each rival: the replies against which the rival pays no more.
        self._holds_against = [
            [
                sum(1 << at for at, mine in enumerate(own) if mine >= rival[at])
                for rival in payoffs
                if rival is not own
            ]
            for own in payoffs
        ]
        self._places = cache(lambda bits: [n for n in range(bits.bit_length()) if bits >> n & 1])

    def passes(self, used: int, replies: int) -> bool:
        """False only if no mixture of the replies makes all the used moves best."""
        moves = self._places(used)
        for move in moves:
            for holds in self._holds_against[move]:
                if not holds & replies:
                    return False
        if replies.bit_count() != len(moves):
            return True
        columns = [self._columns[at] for at in range(replies.bit_length()) if replies >> at & 1]
        return not _needs_a_negative([[*(c[m] for c in columns), self._units[m]] for m in moves])


def _needs_a_negative(equations: Sequence[list[int]]) -> bool:
    """Whether the one solution has a negative part, by Bareiss's elimination. False if unsure."""
    scale, solved = 1, []
    while equations:
        (pivot, *rest), *others = equations
        if not pivot:
            return False
        solved.append((pivot, rest))
        equations = [
            [(pivot * v - row[0] * e) // scale for v, e in zip(row[1:], rest, strict=True)]
            for row in others
        ]
        scale = pivot
    known: list[int] = []
    for pivot, rest in reversed(solved):
        times_scale = (rest[-1] * scale - sum(map(int.__mul__, rest, known))) // pivot
        if times_scale * scale < 0:
            return True
        known.insert(0, times_scale)
    return False
