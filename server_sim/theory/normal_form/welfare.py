"""What is best for each player, and what is best for all. Lists have an entry for each cell."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import ge

from server_sim.theory.normal_form.game import Cell, Game


def best_responses(game: Game) -> list[tuple[bool, ...]]:
    """For each player: whether no other move of its own would pay more here."""

    def facing(cell: Cell, player: int) -> tuple[int, Cell]:
        return player, cell[:player] + cell[player + 1 :]

    most: dict[tuple[int, Cell], Fraction] = {}
    for cell, payoffs in game.table().items():
        for player, payoff in enumerate(payoffs):
            key = facing(cell, player)
            most[key] = max(payoff, most.get(key, payoff))
    return [
        tuple(payoff == most[facing(cell, player)] for player, payoff in enumerate(payoffs))
        for cell, payoffs in game.table().items()
    ]


def pareto_front(game: Game) -> list[bool]:
    """Whether no other cell is as good for everyone and better for someone."""
    # Ranks compare as the payoffs do, and many times as fast.
    rank = {payoff: at for at, payoff in enumerate(sorted({p for c in game.payoffs for p in c}))}
    ranked = [tuple(rank[payoff] for payoff in cell) for cell in game.payoffs]
    front: set[tuple[int, ...]] = set()
    for cell in sorted(set(ranked), reverse=True):
        if not any(all(map(ge, other, cell)) for other in front):
            front.add(cell)
    return [cell in front for cell in ranked]


def social_optima(game: Game) -> list[Cell]:
    """The cells with the largest sum of payoffs. No mixture has a larger one."""
    most = max(map(sum, game.payoffs))
    return [cell for cell, payoffs in game.table().items() if sum(payoffs) == most]


def price_of_anarchy(game: Game, outcomes: Iterable[Sequence[Fraction]]) -> Fraction | None:
    """The best sum over the worst equilibrium's. None unless that is positive."""
    worst = min(map(sum, outcomes), default=0)
    return Fraction(max(map(sum, game.payoffs))) / worst if worst > 0 else None
