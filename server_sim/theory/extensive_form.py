"""Games played in turn, solved from the last move backwards.

Nature draws a player's secret just before that player moves, so nobody earlier can act on it. No
later player's payoff depends on it, so nobody later would. Each thus knows only its own.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from server_sim.schema.exact_numbers import Figure
from server_sim.theory.normal_form.game import Game

# What the engine measured is taken as equal when this close. Fractions are compared exactly.
NEGLIGIBLE = 1e-7
MAX_TIES = 3

# All fractions or all floats.
Values = tuple[Any, ...]


class Leaf(NamedTuple):
    """`then` is the state that the next round starts from, in a game that goes on."""

    payoffs: Values
    then: Hashable = ()


class DecisionNode(NamedTuple):
    """A player's choice.

    With `probabilities`, it is instead the draw of its secret. Modest moves come first.
    """

    player: int
    labels: Sequence[str]
    branches: Sequence["Tree"]
    probabilities: Sequence[Any] = ()


class TieBreaker(NamedTuple):
    """A move for each turn of a tree, which settles ties in place of modesty."""

    move: int
    below: tuple["TieBreaker | None", ...]


Tree = Leaf | DecisionNode
Worth = Callable[[Leaf], Values]


@dataclass(frozen=True)
class Tie:
    """After the move `after`, if any, this player gets as much from `other` as from `chosen`."""

    player: int
    after: str
    chosen: str
    other: str


@dataclass(frozen=True)
class Branch:
    """A solved tree. `label` is the move or draw that leads here, and `player` comes next.

    Of equally good moves the most modest is `chosen`, and the others are `tied`.
    """

    label: str
    payoffs: tuple[Figure, ...]
    verdict: Literal["chosen", "tied", "worse", "drawn"] = "chosen"
    chance: Figure | None = None
    player: int | None = None
    branches: tuple["Branch", ...] = ()

    def passed_over(self, verdict: Literal["tied", "worse"]) -> "Branch":
        return Branch(self.label, self.payoffs, verdict, self.chance, self.player, self.branches)

    def follow(self, *labels: str) -> Iterator["Branch"]:
        """The moves that are played when nature's draws are among `labels`, or else its first."""
        if self.branches:
            wanted = (
                b
                for b in self.branches
                if b.verdict == "chosen" or (b.chance and b.label in labels)
            )
            branch = next(wanted, self.branches[0])
            if branch.verdict == "chosen":
                yield branch
            yield from branch.follow(*labels)

    def ties(self) -> list[Tie]:
        """The first few that could change what others get."""
        return list(dict.fromkeys(self._ties("")))[:MAX_TIES]

    def _ties(self, after: str) -> Iterator[Tie]:
        for branch in self.branches:
            if branch.verdict == "drawn":
                yield from branch._ties(after)
                continue
            assert self.player is not None
            if branch.verdict == "tied" and not all(map(are_equal, branch.payoffs, self.payoffs)):
                yield Tie(self.player, after, next(self.follow()).label, branch.label)
            # A move that is not played matters too, if later ties could make it the best.
            hope, own = branch._at_best(self.player), self.payoffs[self.player]
            if branch.verdict == "chosen" or (hope > own and not are_equal(hope, own)):
                yield from branch._ties(branch.label)

    def _at_best(self, player: int) -> Any:
        """For this player, if every later tie went its way."""
        if not self.branches:
            return self.payoffs[player]
        if self.branches[0].verdict == "drawn":
            return sum(each.chance * each._at_best(player) for each in self.branches)
        return max(each._at_best(player) for each in self.branches if each.verdict != "worse")

    def size(self) -> int:
        return 1 + sum(branch.size() for branch in self.branches)

    def pruned(self) -> "Branch":
        """A move that is not played keeps its payoffs, and loses what would follow."""
        if self.verdict in ("tied", "worse"):
            return replace(self, branches=())
        return replace(self, branches=tuple(branch.pruned() for branch in self.branches))


def are_equal(one: Any, other: Any) -> bool:
    return bool(abs(one - other) <= (NEGLIGIBLE if isinstance(one, float) else 0))


def weighted(probabilities: Sequence[Any], values: Sequence[Values]) -> Values:
    each_players = zip(*values, strict=True)
    return tuple(
        sum(c * v for c, v in zip(probabilities, own, strict=True)) for own in each_players
    )


def best_of(values: Sequence[Values], player: int, habit: TieBreaker | None) -> list[int]:
    """The equally good moves, the habitual one first."""
    most = max(each[player] for each in values)
    best = [at for at, each in enumerate(values) if are_equal(each[player], most)]
    return sorted(best, key=lambda at: at != habit.move) if habit else best


def backward_induction(
    tree: Tree,
    worth: Worth = lambda leaf: leaf.payoffs,
    habit: TieBreaker | None = None,
    label: str = "",
) -> Branch:
    if isinstance(tree, Leaf):
        return Branch(label, worth(tree))
    habits = habit.below if habit else [None] * len(tree.branches)
    below = zip(tree.branches, habits, tree.labels, strict=True)
    solved = [backward_induction(branch, worth, own, name) for branch, own, name in below]
    values = [branch.payoffs for branch in solved]
    if tree.probabilities:
        pairs = zip(solved, tree.probabilities, strict=True)
        drawn = tuple(
            replace(branch, verdict="drawn", chance=probability) for branch, probability in pairs
        )
        return Branch(
            label, weighted(tree.probabilities, values), player=tree.player, branches=drawn
        )
    chosen, *tied = best_of(values, tree.player, habit)
    judged = tuple(
        branch if at == chosen else branch.passed_over("tied" if at in tied else "worse")
        for at, branch in enumerate(solved)
    )
    return Branch(label, values[chosen], player=tree.player, branches=judged)


def secret(player: int, probabilities: dict[str, Any], then: Callable[[str], Tree]) -> Tree:
    """A draw that can fall out only one way is left out."""
    possible = {label: probability for label, probability in probabilities.items() if probability}
    branches = [then(label) for label in possible]
    if len(branches) == 1:
        return branches[0]
    return DecisionNode(player, list(possible), branches, list(possible.values()))


def table_tree(game: Game, idle: Game | None = None, need_chance: Fraction = Fraction(1)) -> Tree:
    """The players move in their order. With `idle`, only the second knows which table holds."""
    tables = {"needs": game.table(), "idle": (idle or game).table()}

    def after(cell: tuple[int, ...], state: str) -> Tree:
        if len(cell) == len(game.players):
            return Leaf(tables[state][cell])
        if len(cell) == 1 and not state:
            need = need_chance if idle else 1
            return secret(1, {"needs": need, "idle": 1 - need}, lambda drawn: after(cell, drawn))
        moves = game.moves[len(cell)]
        return DecisionNode(
            len(cell), moves, [after((*cell, at), state) for at in range(len(moves))]
        )

    return after((), "")
