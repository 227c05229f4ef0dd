"""Equilibrium when today's moves set tomorrow's rules, and everyone looks only at the rules."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.progress import Progress, part, unwatched
from server_sim.theory.extensive_form import (
    Branch,
    Leaf,
    TieBreaker,
    Tree,
    Values,
    Worth,
    backward_induction,
    best_of,
    weighted,
)
from server_sim.theory.repeated.discounting import discounted_values

MAX_STATES = 100
MAX_LEAVES = 50_000
MAX_SWEEPS = 120
SWEEPS_TO_SETTLE = 8
NO_GAIN = 1e-6

# An equilibrium in which ties go to the modest move, one that needs others, or only the nearest.
Footing = Literal["firm", "on_ties", "none"]
_ByState = dict[Hashable, Values]


@dataclass(frozen=True)
class MarkovEquilibrium:
    """Payoffs in `trees` are averages for a round, over all the discounted future."""

    trees: dict[Hashable, Branch]
    footing: Footing = "firm"


class _Played(NamedTuple):
    values: Values
    leaves: tuple[tuple[float, Leaf], ...]
    habit: TieBreaker | None


def solve_markov(
    tree_in: Callable[[Hashable], Tree], discount: float, progress: Progress = unwatched
) -> MarkovEquilibrium:
    """By value iteration from the state `()`. Play without mixing need have no equilibrium."""
    trees = _reachable(tree_in)
    if len(trees) == 1:
        return MarkovEquilibrium({(): backward_induction(trees[()])})
    iteration = _Iteration(trees, discount)
    gain, solved = iteration.run(part(progress, 0, 0.5), keeps_habits=False)
    if gain <= NO_GAIN:
        return MarkovEquilibrium(solved)
    gain, solved = iteration.run(part(progress, 0.5, 1), keeps_habits=True)
    return MarkovEquilibrium(solved, "on_ties" if gain <= NO_GAIN else "none")


class _Iteration:
    def __init__(self, trees: dict[Hashable, Tree], discount: float) -> None:
        self._trees, self._discount = trees, discount
        self._players = range(len(next(_leaves(trees[()])).payoffs))

    def run(
        self, progress: Progress, *, keeps_habits: bool
    ) -> tuple[float, dict[Hashable, Branch]]:
        """Play that has settled is valued exactly, and then every deviation is tried against it."""
        values: _ByState = dict.fromkeys(self._trees, (0.0,) * len(self._players))
        habits: dict[Hashable, TieBreaker | None] = dict.fromkeys(self._trees)
        checked = {}
        recent: list[object] = []
        for sweep in range(MAX_SWEEPS):
            progress(sweep / MAX_SWEEPS)
            played = self._sweep(values, habits)
            values = {state: each.values for state, each in played.items()}
            if keeps_habits:
                habits = {state: each.habit for state, each in played.items()}
            play = tuple((each.leaves, each.habit) for each in played.values())
            recent = [play, *recent[: SWEEPS_TO_SETTLE - 1]]
            is_due = recent.count(play) == SWEEPS_TO_SETTLE or sweep > MAX_SWEEPS / 2
            if is_due and play not in checked:
                exact = self._evaluated(played)
                replies = self._sweep(exact, habits)
                gain = max(
                    abs(replies[s].values[n] - exact[s][n]) for s in exact for n in self._players
                )
                checked[play] = gain, exact, habits
                if gain <= NO_GAIN:
                    break
        gain, values, habits = min(checked.values(), key=lambda each: each[0])
        worth = self._looking_ahead(values)
        return gain, {
            s: backward_induction(tree, worth, habits[s]) for s, tree in self._trees.items()
        }

    def _looking_ahead(self, values: _ByState) -> Worth:
        return lambda leaf: tuple(
            now + self._discount * (later - now)
            for now, later in zip(leaf.payoffs, values[leaf.then], strict=True)
        )

    def _sweep(
        self, values: _ByState, habits: dict[Hashable, TieBreaker | None]
    ) -> dict[Hashable, _Played]:
        worth = self._looking_ahead(values)
        return {state: _played(tree, worth, habits[state]) for state, tree in self._trees.items()}

    def _evaluated(self, played: dict[Hashable, _Played]) -> _ByState:
        onward: dict[Hashable, dict[Hashable, float]] = {s: defaultdict(float) for s in played}
        means: _ByState = {}
        for state, each in played.items():
            probabilities, leaves = zip(*each.leaves, strict=True)
            means[state] = weighted(probabilities, [leaf.payoffs for leaf in leaves])
            for probability, leaf in each.leaves:
                onward[state][leaf.then] += probability
        totals = [
            discounted_values({s: mean[n] for s, mean in means.items()}, onward, self._discount)
            for n in self._players
        ]
        return {s: tuple((1 - self._discount) * own[s] for own in totals) for s in played}


def _reachable(tree_in: Callable[[Hashable], Tree]) -> dict[Hashable, Tree]:
    trees: dict[Hashable, Tree] = {}
    waiting: list[Hashable] = [()]
    count = 0
    while waiting:
        if (state := waiting.pop(0)) not in trees:
            trees[state] = tree_in(state)
            following = [leaf.then for leaf in _leaves(trees[state])]
            waiting += dict.fromkeys(following)
            count += len(following)
            if len(trees) > MAX_STATES or (len(trees) > 1 and count > MAX_LEAVES):
                raise InputError.because(_("these penalties make too many states to solve"))
    return trees


def _leaves(tree: Tree) -> Iterator[Leaf]:
    if isinstance(tree, Leaf):
        yield tree
    else:
        for branch in tree.branches:
            yield from _leaves(branch)


def _played(tree: Tree, worth: Worth, habit: TieBreaker | None) -> _Played:
    """Backward induction, without the cost of a tree to show."""
    if isinstance(tree, Leaf):
        return _Played(worth(tree), ((1.0, tree),), None)
    earlier = habit.below if habit else [None] * len(tree.branches)
    below = [
        _played(branch, worth, own) for branch, own in zip(tree.branches, earlier, strict=True)
    ]
    values, habits = [each.values for each in below], tuple(each.habit for each in below)
    if not tree.probabilities:
        move = best_of(values, tree.player, habit)[0]
        return _Played(values[move], below[move].leaves, TieBreaker(move, habits))
    drawn = zip(tree.probabilities, below, strict=True)
    leaves = tuple((first * then, leaf) for first, each in drawn for then, leaf in each.leaves)
    return _Played(weighted(tree.probabilities, values), leaves, TieBreaker(0, habits))
