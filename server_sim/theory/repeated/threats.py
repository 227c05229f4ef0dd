"""An agreement on one cell of a table, the usual threats that could uphold it, and their test."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Literal, NamedTuple, cast

from server_sim.schema.exact_numbers import Ratio
from server_sim.theory.normal_form.game import Cell
from server_sim.theory.repeated.automata import Automaton, RepeatedGame, deviations
from server_sim.theory.repeated.triggers import Trigger

Phase = Literal["sharing", "punishing", "ended"]
# A's move, and B's by its need.
_OneShot = tuple[int, Mapping[bool, int]]


class _State(NamedTuple):
    """`left` counts this round too, and is None for ever."""

    phase: Phase
    culprit: int = 0
    left: int | None = None


_SHARING, _ENDED = _State("sharing"), _State("ended")


@dataclass(frozen=True)
class ProfitableDeviation:
    """A profitable deviation from a threat. `culprit` is whom the phase punishes."""

    player: int
    phase: Phase
    culprit: int
    seen: int | None
    needs: bool | None
    planned: int
    better: int
    gain: Ratio


@dataclass(frozen=True)
class Threat:
    """With `or_ends`, failing to punish ends the sharing for good. Credible if none is tempted."""

    when: Literal["next_round", "at_once"]
    or_ends: bool
    temptations: list[ProfitableDeviation]


class Agreement:
    """Only a move that would gain is punished, with the move that holds the best reply lowest."""

    def __init__(self, repeated: RepeatedGame, cell: Cell | None = None) -> None:
        self._repeated = repeated
        self._tables = {needs: table for needs, _probability, table in repeated.tables()}
        self._chances = {needs: probability for needs, probability, _table in repeated.tables()}
        self._rows, self._columns = map(range, repeated.game.shape)
        self.cell = cell or max(repeated.game.cells(), key=self._appeal)
        self.punishments = (
            min(self._rows, key=lambda a: (self._replied(a, 1, 0), -self._replied(a, 0, 0))),
            min(self._columns, key=self._harshness),
        )
        self._alone = min(self._one_shot_plays(), key=self._worth_to_both, default=None)

    def triggers(self) -> tuple[Trigger, Trigger]:
        """C, D and P, averaged over B's need. B deviates when its need makes that pay the most."""
        a, b = self.cell
        hurting_b, hurting_a = self.punishments
        punished = self._mean(self._answer(hurting_a), hurting_a, 0), self._replied(hurting_b, 1, b)
        deviating = self._deviating(self.cell)

        def of(player: int) -> Trigger:
            own, most = self._mean(a, b, player), deviating[player]
            # A player with nothing to gain is never punished.
            punish = punished[player] if most > own else own
            return Trigger.model_construct(cooperate=own, deviate=most, punish=punish)

        return of(0), of(1)

    def loss_from_punishing(self) -> Fraction:
        """To B, in one round, averaged over its need."""
        (a, b), hurting_a = self.cell, self.punishments[1]
        return self._mean(a, b, 1) - self._mean(self._answer(hurting_a), hurting_a, 1)

    def threats(self, rounds: int | None) -> Iterator[Threat]:
        for at_once in (False, True)[: 1 + self._repeated.is_sequential]:
            for or_ends in (False, True)[: 1 + (self._alone is not None)]:
                strategies = self.strategies(rounds, at_once=at_once, or_ends=or_ends)
                worst: dict[tuple[int, Phase, int], ProfitableDeviation] = {}
                for d in deviations(self._repeated, strategies):
                    state = cast(_State, d.states[0])
                    where = d.player, state.phase, state.culprit
                    if where not in worst or d.gain > worst[where].gain:
                        worst[where] = ProfitableDeviation(
                            *where, d.seen, d.needs, d.planned, d.better, d.gain
                        )
                yield Threat("at_once" if at_once else "next_round", or_ends, list(worst.values()))

    def strategies(self, rounds: int | None, *, at_once: bool, or_ends: bool) -> list[Automaton]:
        """Both follow the same states. Whoever is being punished plays its best reply."""
        agreed, (hurting_b, hurting_a) = self.cell, self.punishments

        own = self._mean(agreed[0], agreed[1], 0)
        grabs = {a for a in self._rows if a != agreed[0] and self._grabbing(a, agreed[1]) > own}
        grabs_of_b = {
            b
            for b in self._columns
            if any(table[agreed[0], b][1] > table[agreed][1] for table in self._tables.values())
        }

        def first(state: _State, seen: None, needs: None) -> int:
            if state.phase == "punishing":
                return hurting_b if state.culprit else self._answer(hurting_a)
            return self._alone[0] if self._alone and state == _ENDED else agreed[0]

        def second(state: _State, seen: int | None, needs: bool) -> int:
            a = first(state, None, None) if seen is None else seen
            if state == _SHARING and a == agreed[0]:
                return agreed[1]
            is_now = state == _SHARING and at_once and a in grabs
            if is_now or (state.phase == "punishing" and not state.culprit):
                return hurting_a
            if self._alone and state == _ENDED and a == self._alone[0]:
                return self._alone[1][needs]
            return self._reply(a, needs, agreed[1])

        def after(state: _State, a: int, b: int) -> _State:
            if state == _ENDED:
                return state
            if state == _SHARING and a in grabs and at_once:
                return _ENDED if or_ends and b != hurting_a else _SHARING
            if state == _SHARING:
                is_broken = a in grabs or (a == agreed[0] and b in grabs_of_b)
                return _State("punishing", int(a not in grabs), rounds) if is_broken else state
            if or_ends and (a != hurting_b if state.culprit else b != hurting_a):
                return _ENDED
            if state.left is None:
                return state
            return state._replace(left=state.left - 1) if state.left > 1 else _SHARING

        return [Automaton(_SHARING, first, after), Automaton(_SHARING, second, after)]

    def _appeal(self, cell: Cell) -> tuple[Fraction, ...]:
        """The most for both together, and then the least temptation."""
        a, b = cell
        together = self._mean(a, b, 0) + self._mean(a, b, 1)
        unanswered = max(self._mean(row, b, 0) for row in self._rows)
        return together, -sum(self._deviating(cell), Fraction()), -unanswered

    def _deviating(self, cell: Cell) -> tuple[Fraction, Fraction]:
        a, b = cell
        others = (self._grabbing(row, b) for row in self._rows if row != a)
        tables = self._tables.values()
        gain = max(
            table[a, other][1] - table[cell][1] for table in tables for other in self._columns
        )
        return max([self._mean(a, b, 0), *others]), self._mean(a, b, 1) + gain

    def _grabbing(self, a: int, agreed: int) -> Fraction:
        """What A gets in the round in which it leaves the agreement."""
        if self._repeated.is_sequential:
            return self._replied(a, 0, agreed)
        return self._mean(a, agreed, 0)

    def _harshness(self, b: int) -> tuple[Fraction, Fraction, bool]:
        """The least for A, and then the most for B."""
        a = self._answer(b)
        return self._mean(a, b, 0), -self._mean(a, b, 1), b != self.cell[1]

    def _one_shot_plays(self) -> Iterator[_OneShot]:
        """The pure equilibria of a single round."""
        if self._repeated.is_sequential:
            a = max(self._rows, key=lambda a: self._replied(a, 0, self.cell[1]))
            yield a, {needs: self._reply(a, needs, self.cell[1]) for needs in self._tables}
            return
        for a in self._rows:
            best = (
                [
                    b
                    for b in self._columns
                    if table[a, b][1] == table[a, self._reply(a, needs, 0)][1]
                ]
                for needs, table in self._tables.items()
            )
            for replies in (dict(zip(self._tables, each, strict=True)) for each in product(*best)):
                own = self._against(a, replies, 0)
                if all(self._against(other, replies, 0) <= own for other in self._rows):
                    yield a, replies

    def _worth_to_both(self, play: _OneShot) -> Fraction:
        return self._against(*play, 0) + self._against(*play, 1)

    def _against(self, a: int, replies: Mapping[bool, int], player: int) -> Fraction:
        drawn = (
            self._chances[n] * table[a, replies[n]][player] for n, table in self._tables.items()
        )
        return sum(drawn, Fraction())

    def _mean(self, a: int, b: int, player: int) -> Fraction:
        return self._against(a, dict.fromkeys(self._tables, b), player)

    def _answer(self, b: int) -> int:
        return max(self._rows, key=lambda a: (self._mean(a, b, 0), a == self.cell[0]))

    def _reply(self, a: int, needs: bool, ties_go_to: int) -> int:
        return max(self._columns, key=lambda b: (self._tables[needs][a, b][1], b == ties_go_to))

    def _replied(self, a: int, player: int, ties_go_to: int) -> Fraction:
        """This player's mean payoff when B makes its best reply."""
        return self._against(a, {n: self._reply(a, n, ties_go_to) for n in self._tables}, player)
