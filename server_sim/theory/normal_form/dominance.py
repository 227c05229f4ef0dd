"""Striking out moves that another always beats, one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations, product
from operator import ge, gt

from server_sim.schema.exact_numbers import Ratio
from server_sim.theory.normal_form.game import Game
from server_sim.theory.normal_form.pivoting import minimax

_Rows = dict[int, list[Fraction]]


@dataclass(frozen=True)
class Elimination:
    """`by` gives the better move, or each move of a better mixture, with its probability."""

    player: int
    move: int
    by: tuple[tuple[int, Ratio], ...]
    is_strict: bool


def iterated_dominance(game: Game) -> list[Elimination]:
    """A weak step is taken only when no strict one is left, since it may lose equilibria."""
    left, steps = _Left(game), []
    while step := next(left.candidates(), None):
        left.moves[step.player].remove(step.move)
        steps.append(step)
    return steps


def undominated(game: Game) -> list[list[int]]:
    """Each player's moves after strict steps between pure moves. No equilibrium uses the rest."""
    left = _Left(game)
    while step := next(left.by_one_move(is_strict=True), None):
        left.moves[step.player].remove(step.move)
    return left.moves


class _Left:
    def __init__(self, game: Game) -> None:
        self._table = game.table()
        self.moves = [list(range(count)) for count in game.shape]

    def candidates(self) -> Iterator[Elimination]:
        yield from self.by_one_move(is_strict=True)
        if len(self.moves) == 2:
            yield from self._by_a_mixture()
        yield from self.by_one_move(is_strict=False)

    def by_one_move(self, *, is_strict: bool) -> Iterator[Elimination]:
        for player in range(len(self.moves)):
            rows = self._rows(player)
            for move, rival in permutations(rows, 2):
                own, other = rows[move], rows[rival]
                if all(map(gt if is_strict else ge, other, own)) and other != own:
                    yield Elimination(player, move, ((rival, Fraction(1)),), is_strict)

    def _by_a_mixture(self) -> Iterator[Elimination]:
        for player in range(2):
            rows = self._rows(player)
            for move, own in rows.items():
                rivals = [each for each in rows if each != move]
                leads = [[mine - rows[r][at] for r in rivals] for at, mine in enumerate(own)]
                if rivals and all(min(lead) < 0 for lead in leads):
                    best_lead, mixture = minimax(leads)
                    if best_lead < 0:
                        by = tuple((r, p) for r, p in zip(rivals, mixture, strict=True) if p)
                        yield Elimination(player, move, by, is_strict=True)

    def _rows(self, player: int) -> _Rows:
        rows: _Rows = {move: [] for move in self.moves[player]}
        for cell in product(*self.moves):
            rows[cell[player]].append(self._table[cell][player])
        return rows
