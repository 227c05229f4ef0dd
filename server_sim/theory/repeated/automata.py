"""Strategies for a repeated game as finite automata, and the one-shot deviation test.

No player can gain by any change of plan, if none can by changing one move in one state. So the
test tries every move in every state that any play can reach, and after every move of A's.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.theory.normal_form.game import Game
from server_sim.theory.repeated.discounting import discounted_values

MAX_STATES = 500

_States = tuple[Hashable, Hashable]


@dataclass(frozen=True)
class Automaton:
    """A strategy for a repeated game, as a finite automaton.

    Attributes:
        start: The first state.
        move: `move(state, seen, needs)` gives the index of the move to play. For B, `seen` is A's
            move if A moves first, and `needs` is whether B has a job. Otherwise they are None.
        after: `after(state, a, b)` gives the next state, from the moves of A and B.
    """

    start: Hashable
    move: Callable[[Any, Any, Any], int]
    after: Callable[[Any, int, int], Hashable]


@dataclass(frozen=True)
class RepeatedGame:
    """A game of two that is played for ever.

    Attributes:
        game: The game of each round.
        discounts: What the next round counts (δ), for A and for B.
        is_sequential: Whether B sees A's move before moving.
        idle: The game that holds instead when B has no job.
        need_chance: The probability that B has a job, if there is an `idle` game.
    """

    game: Game
    discounts: tuple[Fraction, Fraction]
    is_sequential: bool = True
    idle: Game | None = None
    need_chance: Fraction = Fraction(1)

    def tables(self) -> list[tuple[bool, Fraction, dict[tuple[int, ...], tuple[Fraction, ...]]]]:
        """Returns whether B has a job, the probability of that, and the payoffs, for each case."""
        need = self.need_chance if self.idle else Fraction(1)
        drawn = ((True, need, self.game), (False, 1 - need, self.idle or self.game))
        return [
            (needs, probability, game.table()) for needs, probability, game in drawn if probability
        ]


@dataclass(frozen=True)
class Deviation:
    """A point in a repeated game at which a player gains by leaving their strategy once.

    Attributes:
        player: 0 for A, and 1 for B.
        states: The state of each automaton.
        seen: A's move, if the player has seen it.
        needs: Whether B has a job, if the player knows.
        planned: The index of the move that the strategy says.
        better: The index of the move that gains the most.
        gain: What it gains, discounted over all the future.
    """

    player: int
    states: _States
    seen: int | None
    needs: bool | None
    planned: int
    better: int
    gain: Fraction


def deviations(repeated: RepeatedGame, strategies: Sequence[Automaton]) -> list[Deviation]:
    """Applies the one-shot deviation test to two strategies.

    Args:
        repeated: The repeated game.
        strategies: An automaton for A, and one for B.

    Returns:
        The best deviation at each point that has one, the earliest first. The list is empty if the
        strategies are subgame perfect.
    """
    return list(_Play(repeated, *strategies).deviations())


class _Play:
    def __init__(self, repeated: RepeatedGame, first: Automaton, second: Automaton) -> None:
        self._repeated, self._first, self._second = repeated, first, second
        self._tables = repeated.tables()
        self._states = self._reachable()
        self._values = [self._values_of(player) for player in (0, 1)]

    def deviations(self) -> Iterator[Deviation]:
        rows, columns = map(range, self._repeated.game.shape)
        for states in self._states:
            planned = self._first.move(states[0], None, None)
            worth = [self._expected(states, a) for a in rows]
            yield from _if_better(worth, planned, 0, states, None, None)
            for a in sorted(rows, key=lambda a: a != planned)[: None if self._is_seen else 1]:
                for needs, _probability, table in self._tables:
                    worth = [table[a, b][1] + self._future(1, states, a, b) for b in columns]
                    seen, reply = a if self._is_seen else None, self._reply(states, a, needs)
                    yield from _if_better(worth, reply, 1, states, seen, needs)

    @property
    def _is_seen(self) -> bool:
        return self._repeated.is_sequential

    def _reply(self, states: _States, a: int, needs: bool) -> int:
        return self._second.move(states[1], a if self._is_seen else None, needs)

    def _after(self, states: _States, a: int, b: int) -> _States:
        return self._first.after(states[0], a, b), self._second.after(states[1], a, b)

    def _future(self, player: int, states: _States, a: int, b: int) -> Fraction:
        later: Fraction = self._values[player][self._after(states, a, b)]
        return self._repeated.discounts[player] * later

    def _expected(self, states: _States, a: int) -> Fraction:
        total = Fraction()
        for needs, probability, table in self._tables:
            b = self._reply(states, a, needs)
            total += probability * (table[a, b][0] + self._future(0, states, a, b))
        return total

    def _reachable(self) -> list[_States]:
        found = [(self._first.start, self._second.start)]
        for states in found:
            following = dict.fromkeys(self._after(states, *c) for c in self._repeated.game.cells())
            found += [each for each in following if each not in found]
            if len(found) > MAX_STATES:
                cause = _("the strategies reach more than %(most)s states", most=MAX_STATES)
                raise InputError.because(cause)
        return found

    def _values_of(self, player: int) -> dict[_States, Any]:
        rewards = dict.fromkeys(self._states, Fraction())
        onward: dict[_States, dict[_States, Fraction]] = {s: defaultdict(Fraction) for s in rewards}
        for states in self._states:
            a = self._first.move(states[0], None, None)
            for needs, probability, table in self._tables:
                b = self._reply(states, a, needs)
                rewards[states] += probability * table[a, b][player]
                onward[states][self._after(states, a, b)] += probability
        return discounted_values(rewards, onward, self._repeated.discounts[player])


def _if_better(worth: list[Fraction], planned: int, *where: Any) -> Iterator[Deviation]:
    if (gain := max(worth) - worth[planned]) > 0:
        player, states, seen, needs = where
        yield Deviation(player, states, seen, needs, planned, worth.index(max(worth)), gain)
