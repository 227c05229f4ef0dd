"""Striking out moves that another always beats, one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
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
        left.remove(step)
        steps.append(step)
    return steps


def undominated(game: Game) -> list[list[int]]:
    """Each player's moves after strict steps between pure moves. No equilibrium uses the rest."""
    left = _Left(game)
    while step := next(left.by_one_move(is_strict=True), None):
        left.remove(step)
    return left.moves


class _Left:
    def __init__(self, game: Game) -> None:
        self._table = game.table()
        self.moves = [list(range(count)) for count in game.shape]
        # For each player, the moves that have withstood each kind of test. They do so again until
        # another player loses a move, since having fewer rivals cannot make a move dominated.
        self._withstood: list[set[tuple[int, str]]] = [set() for _count in game.shape]

    def remove(self, step: Elimination) -> None:
        self.moves[step.player].remove(step.move)
        for player, withstood in enumerate(self._withstood):
            if player != step.player:
                withstood.clear()

    def candidates(self) -> Iterator[Elimination]:
        yield from self.by_one_move(is_strict=True)
        if len(self.moves) == 2:
            yield from self._by_a_mixture()
        yield from self.by_one_move(is_strict=False)

    def by_one_move(self, *, is_strict: bool) -> Iterator[Elimination]:
        for player, move, rows in self._untested("strict" if is_strict else "weak"):
            own = rows[move]
            for rival, other in rows.items():
                if all(map(gt if is_strict else ge, other, own)) and other != own:
                    yield Elimination(player, move, ((rival, Fraction(1)),), is_strict)

    def _by_a_mixture(self) -> Iterator[Elimination]:
        for player, move, rows in self._untested("mixture"):
            rivals = [each for each in rows if each != move]
            leads = [[mine - rows[r][at] for r in rivals] for at, mine in enumerate(rows[move])]
            if rivals and all(min(lead) < 0 for lead in leads):
                best_lead, mixture = minimax(leads)
                if best_lead < 0:
                    by = tuple((r, p) for r, p in zip(rivals, mixture, strict=True) if p)
                    yield Elimination(player, move, by, is_strict=True)

    def _untested(self, test: str) -> Iterator[tuple[int, int, _Rows]]:
        """A move has withstood the test if the caller goes on to ask for the next."""
        for player, withstood in enumerate(self._withstood):
            rows = self._rows(player)
            for move in rows:
                if (move, test) not in withstood:
                    yield player, move, rows
                    withstood.add((move, test))

    def _rows(self, player: int) -> _Rows:
        rows: _Rows = {move: [] for move in self.moves[player]}
        for cell in product(*self.moves):
            rows[cell[player]].append(self._table[cell][player])
        return rows
