"""How rational was the play? A logit quantal response equilibrium, fitted by likelihood.

A move is played with a probability in proportion to exp(λ × its points in this round). A expects B
to err with the same λ. At 0 every move is as likely, and at infinity only the best are played.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from server_sim.engine.arrays import Floats
from server_sim.engine.limits import Penalty
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.play.choices import Choice, Role
from server_sim.play.rounds import menu
from server_sim.play.rules import Rules
from server_sim.play.scoring import points_of_all
from server_sim.play.trials import Situation, Trials
from server_sim.progress import Progress, unwatched
from server_sim.schema import FirstVersion, Number, Schema

LAMBDAS = np.concatenate([[0], np.geomspace(0.01, 100, 401)])
# Half of the 95th percentile of χ² with one degree of freedom.
_DROP = 1.9207

_Conditions = tuple[tuple[str, ...], float, tuple[Penalty, ...]]


class Observed(Schema):
    """A round, `count` times over. `decided` are the roles whose moves were people's own."""

    levers: tuple[str, ...] = ()
    worker_memory_factor: Annotated[Number, Field(ge=0, le=1000)] = 1.0
    penalties: tuple[Penalty, ...] = ()
    need: bool
    urgency: Annotated[int, Field(ge=1, le=100)] = 1
    heavy: Choice
    light: Choice
    decided: Annotated[tuple[Role, ...], Field(min_length=1)] = (Role.A, Role.B)
    count: Annotated[int, Field(ge=1, le=10**6)] = 1

    @property
    def conditions(self) -> _Conditions:
        return self.levers, self.worker_memory_factor, self.penalties


class ObservedPlay(Schema):
    """The moves that people made in a lesson, for `fit_logit`.

    Attributes:
        rules: The lesson's rules.
        rounds: Each distinct round that was played, with its conditions, moves and `count`.
    """

    version: FirstVersion = 1
    rules: Rules
    rounds: Annotated[tuple[Observed, ...], Field(min_length=1, max_length=150_000)]

    @model_validator(mode="after")
    def _moves_were_legal(self) -> Self:
        moves = {(each.levers, each.heavy, each.light) for each in self.rounds}
        for levers, *made in moves:
            for role, move in zip(Role, made, strict=False):
                if move not in menu(self.rules, frozenset(levers), role):
                    raise InputError.because(_("hold a move that the rules do not allow"), "rounds")
        return self


@dataclass(frozen=True)
class Estimate:
    """λ for each point, with its 95% interval. `high` is None if no λ is too large."""

    decisions: int
    precision: float
    low: float
    high: float | None
    share_best: float
    share_best_by_chance: float
    log_likelihood: list[float]


class Fit(BaseModel):
    """A logit quantal response, fitted to people's moves.

    Attributes:
        lambdas: The values of λ that were tried.
        estimates: The most likely λ and its interval, for "all" moves and for "A" and "B" alone.
    """

    version: Literal[1] = 1
    lambdas: list[float]
    estimates: dict[Literal["all", "A", "B"], Estimate]


class StageGame:
    """One round's points, by A's move, B's need and B's move."""

    def __init__(self, rules: Rules, trials: Trials, conditions: _Conditions) -> None:
        levers, factor, penalties = frozenset(conditions[0]), *conditions[1:]
        self._rules = rules
        self.heavy, self.light = (menu(rules, levers, role) for role in (Role.A, Role.B))
        self._trials = [
            [trials(Situation(levers, factor, a, b, penalties)) for b in self.light]
            for a in self.heavy
        ]
        need = rules.regime_seen(factor).need_chance
        self._chances = np.array([1 - need, need])

    def log_probs(self, lambdas: Floats, urgency: int) -> tuple[Floats, Floats]:
        """By λ and A's move, and by λ, A's move, B's need and B's move."""
        points = np.array(
            [
                [
                    [points_of_all(self._rules, t, [need], urgency) for t in row]
                    for need in (False, True)
                ]
                for row in self._trials
            ]
        )
        light = _log_logit(lambdas[:, None, None, None] * points[..., 1])
        expected = (np.exp(light) * points[..., 0]).sum(axis=3) @ self._chances
        return _log_logit(lambdas[:, None] * expected), light


def fit_logit(record: ObservedPlay | dict[str, Any], progress: Progress = unwatched) -> Fit:
    """Estimates how rationally people played, as the λ of a logit quantal response equilibrium.

    Args:
        record: An `ObservedPlay`, or its dict.
        progress: Called with the fraction done. It may raise, to stop the work.

    Returns:
        The λ under which the moves are most likely. 0 is random play, and more is more rational.
    """
    record = ObservedPlay.given(record)
    rules, trials = record.rules, Trials(record.rules)
    alike: dict[tuple[_Conditions, int], list[Observed]] = defaultdict(list)
    for each in record.rounds:
        alike[each.conditions, each.urgency].append(each)
    tallies: dict[Literal["all", "A", "B"], _Tally] = defaultdict(_Tally)
    for at, ((conditions, urgency), rounds) in enumerate(alike.items()):
        progress(at / len(alike))
        stage = StageGame(rules, trials, conditions)
        heavy, light = stage.log_probs(LAMBDAS, urgency)
        for each in rounds:
            a, b = stage.heavy.index(each.heavy), stage.light.index(each.light)
            if Role.A in each.decided:
                for tally in (tallies["all"], tallies["A"]):
                    tally.add(heavy, a, each.count)
            if Role.B in each.decided:
                for tally in (tallies["all"], tallies["B"]):
                    tally.add(light[:, a, int(each.need)], b, each.count)
    return Fit(lambdas=LAMBDAS.tolist(), estimates={k: t.estimate() for k, t in tallies.items()})


class _Tally:
    def __init__(self) -> None:
        self._log_likelihood = np.zeros(len(LAMBDAS))
        self._count, self._best, self._best_by_chance = 0, 0, 0.0

    def add(self, log_probs: Floats, move: int, count: int) -> None:
        # At the largest λ, this margin is a hundredth of a point.
        are_best = log_probs[-1] >= log_probs[-1].max() - 1
        self._log_likelihood += count * log_probs[:, move]
        self._count += count
        self._best += count * int(are_best[move])
        self._best_by_chance += count * float(are_best.mean())

    def estimate(self) -> Estimate:
        curve = self._log_likelihood
        plausible = LAMBDAS[curve >= curve.max() - _DROP]
        return Estimate(
            decisions=self._count,
            precision=float(LAMBDAS[curve.round(9).argmax()]),
            low=float(plausible[0]),
            high=None if plausible[-1] == LAMBDAS[-1] else float(plausible[-1]),
            share_best=self._best / self._count,
            share_best_by_chance=self._best_by_chance / self._count,
            log_likelihood=curve.round(4).tolist(),
        )


def _log_logit(scaled: Floats) -> Floats:
    shifted = scaled - scaled.max(axis=-1, keepdims=True)
    logs: Floats = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return logs
