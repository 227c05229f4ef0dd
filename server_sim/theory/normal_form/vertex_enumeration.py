"""Extreme equilibria of two players, as pairs of vertices of their best-response polytopes."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache

from server_sim.progress import Progress
from server_sim.theory.normal_form.dominance import undominated
from server_sim.theory.normal_form.game import Game, Matrix
from server_sim.theory.normal_form.pivoting import Tableau

Mixture = tuple[Fraction, ...]


def extreme_pairs(game: Game, progress: Progress) -> Iterator[tuple[Mixture, Mixture]]:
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

    for zeros, vertex in _vertices(walked, note):
        used, replies = ~zeros & ((1 << len(labels[first])) - 1), zeros >> len(labels[first])
        if used and sieve.passes(used, replies) and (face := answering.face(~zeros)):
            own = mixture(first, vertex)
            for _zeros, answer in _vertices(face, lambda _fraction: progress(done)):
                other = mixture(second, answer)
                yield (other, own) if first else (own, other)


def _vertices(start: Tableau, progress: Progress) -> Iterator[tuple[int, Tableau]]:
    with_ties = set()
    for tableau in start.walk(progress):
        if (zeros := tableau.zeros()) not in with_ties:
            yield zeros, tableau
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
