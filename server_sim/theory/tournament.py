"""Every bot as A against every bot as B, and how populations of them evolve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from server_sim.engine.arrays import Floats
from server_sim.engine.spec import Fraction
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.play.bots import BOTS, TriggerRounds, bots_for
from server_sim.play.bots.base import Bot
from server_sim.play.bots.matches import play_match
from server_sim.play.choices import Role
from server_sim.play.draws import draw_game
from server_sim.play.previews import Previewer
from server_sim.play.rules import MAX_ROUNDS
from server_sim.progress import Progress, unwatched
from server_sim.schema import About, FirstVersion, Keyword, Schema, WholeNumber
from server_sim.schema.keys import unknown_name
from server_sim.theory.server_game.definition import ServerGame

GENERATIONS = 200
MAX_ROUNDS_FOR_A_PAIR = 5000


class Tournament(Schema):
    """A round robin between bots. Within a repeat, all pairs meet the same random draws.

    Attributes:
        commons: The server, with one job for A and one for B.
        rounds: The rounds in a game.
        repeats: The games for each pair. More give narrower intervals.
        noise: The probability that a user makes a random move by mistake.
        trigger_rounds: For how many rounds a trigger bot punishes.
        seed: The seed of the random draws.
        bots: The keys of the bots that take part. By default, all do.
    """

    version: FirstVersion = 1
    commons: ServerGame
    rounds: Annotated[WholeNumber, Field(ge=2, le=MAX_ROUNDS), About(_("Rounds in a game"))] = 20
    repeats: Annotated[
        WholeNumber,
        Field(ge=2, le=200),
        About(_("Games for each pair"), _("More narrows the intervals.")),
    ] = 10
    noise: Annotated[
        Fraction, About(_("Noise"), _("The chance that a user’s hand slips to any move."))
    ] = 0.02
    trigger_rounds: TriggerRounds = 3
    seed: Annotated[WholeNumber, Field(ge=0, le=10**15), About(_("Seed"))] = 0
    bots: Annotated[tuple[Annotated[str, Keyword], ...], Field(max_length=100)] = ()

    def entrants(self, role: Role) -> list[Bot]:
        """Returns the bots that play this `role`."""
        return [bot for bot in bots_for(role) if bot.key in self.bots or not self.bots]

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if len(self.commons.jobs()) != 2:
            raise InputError.because(
                _("a tournament needs exactly two jobs"), "commons", "scenario"
            )
        for at, key in enumerate(self.bots):
            if key not in BOTS:
                raise InputError.because(unknown_name(key, BOTS), "bots", at)
        if not any(bot in self.entrants(Role.B) for bot in self.entrants(Role.A)):
            raise InputError.because(_("needs a bot that can play both A and B"), "bots")
        if self.rounds * self.repeats > MAX_ROUNDS_FOR_A_PAIR:
            cause = _("times the rounds must be at most %(most)s", most=MAX_ROUNDS_FOR_A_PAIR)
            raise InputError.because(cause, "repeats")
        return self


@dataclass(frozen=True)
class BotStanding:
    """How one bot did in one seat of a tournament.

    Attributes:
        bot: The bot's key.
        score: Its mean points in a round.
        low: The lower end of the 95% interval over the repeats.
        high: The upper end.
        trails: Whether it is significantly behind the leader, compared repeat by repeat.
        against: Its mean points against each opponent.
        shares: Its share of the population in each generation of the replicator dynamics.
    """

    bot: str
    score: float
    low: float
    high: float
    trails: bool
    against: dict[str, float]
    shares: list[float]


class Standings(BaseModel):
    """The result of a tournament.

    Attributes:
        places: For each role, its bots with the best first.
    """

    version: Literal[1] = 1
    places: dict[Role, list[BotStanding]]

    def rows(self) -> list[dict[str, Any]]:
        """Returns a flat dict for each bot in each seat."""
        return [
            {"role": role.value, "bot": p.bot, "score": p.score, "low": p.low, "high": p.high}
            for role, places in self.places.items()
            for p in places
        ]

    def __repr_args__(self) -> Any:
        return [(role.value, [p.bot for p in places]) for role, places in self.places.items()]


def run_tournament(plan: Tournament | dict[str, Any], progress: Progress = unwatched) -> Standings:
    """Plays every bot as A against every bot as B, and each of LA's bots over them.

    Args:
        plan: A `Tournament`, or its dict.
        progress: Called with the fraction done. It may raise, to stop the work.

    Returns:
        Each seat's bots, ranked.
    """
    plan = Tournament.given(plan)
    heavy, light, administrators = map(plan.entrants, Role)
    users = np.zeros((2, len(heavy), len(light), plan.repeats))
    both = [bot for bot in heavy if bot in light]
    ruled = np.zeros((len(administrators), len(both), plan.repeats))
    fixed, open_to_la = (
        plan.commons.rules(policies).model_copy(update={"rounds": plan.rounds})
        for policies in (plan.commons.own_policies, plan.commons.usual_levers())
    )
    previewers = Previewer(fixed), Previewer(open_to_la)
    count, matches = 0, users[0].size + ruled.size

    def mean_scores(repeat: int, *seated: Bot) -> Floats:
        nonlocal count
        progress((count := count + 1) / matches)
        has_la, seed = len(seated) == len(Role), plan.seed * 1000 + repeat
        rounds = play_match(
            previewers[has_la],
            dict(zip(Role, seated, strict=False)),
            draw_game(fixed, seed),
            Random(f"{seed} {[bot.key for bot in seated]}"),
            levers=frozenset() if has_la else fixed.every_lever,
            noise=plan.noise,
            trigger_rounds=plan.trigger_rounds,
        )
        means: Floats = np.mean([list(scores.values()) for _state, scores in rounds], axis=0)
        return means

    for repeat, (row, first) in product(range(plan.repeats), enumerate(heavy)):
        for column, second in enumerate(light):
            users[:, row, column, repeat] = mean_scores(repeat, first, second)[:2]
    for repeat, (row, user) in product(range(plan.repeats), enumerate(both)):
        for at, administrator in enumerate(administrators):
            ruled[at, row, repeat] = mean_scores(repeat, user, user, administrator)[2]
    first_shares, second_shares = replicator_dynamics(*users.mean(axis=3))
    return Standings(
        places={
            Role.A: _places(heavy, light, users[0], first_shares),
            Role.B: _places(light, heavy, users[1].swapaxes(0, 1), second_shares),
            Role.LA: _places(administrators, both, ruled, np.zeros((0, len(administrators)))),
        }
    )


def replicator_dynamics(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Two populations from equal shares. A share grows at the rate of its lead over the mean.

    Both tables have a row for each of the first's strategies. The results have one a generation.
    """
    step = 1 / max(float(np.ptp(first)), float(np.ptp(second)), 1e-9)
    shares = [(np.full(len(first), 1 / len(first)), np.full(len(first.T), 1 / len(first.T)))]
    for _generation in range(GENERATIONS):
        x, y = shares[-1]
        fitness = first @ y, x @ second
        x, y = (s * np.exp(step * (f - f.max())) for s, f in zip((x, y), fitness, strict=True))
        shares.append((x / x.sum(), y / y.sum()))
    return np.array([x for x, _y in shares]), np.array([y for _x, y in shares])


def _places(
    bots: Sequence[Bot], others: Sequence[Bot], scores: Floats, shares: Floats
) -> list[BotStanding]:
    if not bots:
        return []
    by_repeat = scores.mean(axis=1)
    leader = by_repeat[by_repeat.mean(axis=1).argmax()]
    places = [
        BotStanding(
            bot.key,
            *_with_interval(by_repeat[at]),
            trails=_with_interval(leader - by_repeat[at])[1] > 0,
            against={b.key: float(own.mean()) for b, own in zip(others, scores[at], strict=True)},
            shares=shares[:, at].round(5).tolist(),
        )
        for at, bot in enumerate(bots)
    ]
    return sorted(places, key=lambda place: -place.score)


def _with_interval(sample: Floats) -> tuple[float, float, float]:
    from scipy.special import stdtrit  # Slow to import, and only a worker needs it.

    mean, count = float(sample.mean()), len(sample)
    margin = float(stdtrit(count - 1, 0.975) * sample.std(ddof=1)) / math.sqrt(count)
    return mean, mean - margin, mean + margin
