"""Claims about live games. They have no equilibrium to solve for, so bots play them."""

from collections.abc import Iterator
from statistics import fmean

from server_sim.errors import InputError
from server_sim.i18n import numeral, percent
from server_sim.i18n import phrase as _
from server_sim.lessons.claims.base import STARVED, Claim, Finding, levers_of
from server_sim.lessons.equilibrium import LessonSolver
from server_sim.live.allocation import AllocatorCache
from server_sim.live.bot_games import SELFISH, Outlook, outlook
from server_sim.play.rules import Rules
from server_sim.policies import EscalatingPenalty

SEEDS = range(3)
MOSTLY = 0.8
# A lead in points, as a share, that a class could notice.
CLEARLY_MORE = 1.1


def _games(rules: Rules, levers: frozenset[str], heavy: str, first: str = "") -> list[Outlook]:
    if rules.live is None:
        raise InputError.because(_("the lesson is not played in real time"))
    settings, lineup = AllocatorCache(rules), SELFISH.model_copy(update={"a": heavy})
    return [outlook(settings, levers, lineup, first_heavy=first, seed=seed) for seed in SEEDS]


def _on_time(games: list[Outlook]) -> float:
    return fmean(game.on_time or 0 for game in games)


def _first_heavy(games: list[Outlook]) -> float:
    return fmean(game.first_heavy for game in games)


def _penalty_works_alone(theory: LessonSolver) -> Iterator[Finding]:
    rules, bare = theory.rules, theory.rules.standing_levers
    penalty = bare | {next(iter(levers_of(rules, EscalatingPenalty)))}
    before = _on_time(_games(rules, bare, "best_response"))
    yield Finding(
        before < STARVED,
        _(
            "With no rule and a selfish A, B meets %(share)s of its deadlines.",
            share=percent(before),
        ),
    )
    selfish, greedy = (_games(rules, penalty, bot) for bot in ("best_response", "greedy"))
    yield Finding(
        _first_heavy(selfish) > CLEARLY_MORE * _first_heavy(greedy),
        _(
            "Under the penalty, A gets %(best)s points by doing what is best for itself, and "
            "%(greedy)s by starting all the workers it can.",
            best=numeral(_first_heavy(selfish), 0),
            greedy=numeral(_first_heavy(greedy), 0),
        ),
    )
    yield Finding(
        _on_time(selfish) >= MOSTLY,
        _("B then meets %(share)s, and LA does nothing.", share=percent(_on_time(selfish))),
    )


def _tragedy(theory: LessonSolver) -> Iterator[Finding]:
    rules = theory.rules
    points = {
        (own, others): _first_heavy(_games(rules, rules.standing_levers, others, own))
        for own in ("modest", "greedy")
        for others in ("modest", "greedy")
    }
    told = {f"{own}_{others}": numeral(each, 0) for (own, others), each in points.items()}
    yield Finding(
        points["greedy", "modest"] > CLEARLY_MORE * points["modest", "modest"],
        _(
            "If the other As hold back, one gets %(greedy_modest)s points by taking all it can, "
            "and %(modest_modest)s by holding back too.",
            **told,
        ),
    )
    yield Finding(
        points["greedy", "greedy"] > CLEARLY_MORE * points["modest", "greedy"],
        _(
            "If they take all they can, it gets %(greedy_greedy)s by joining them, and "
            "%(modest_greedy)s by holding back.",
            **told,
        ),
    )
    yield Finding(
        points["modest", "modest"] > CLEARLY_MORE * points["greedy", "greedy"],
        _(
            "So each ends with %(greedy_greedy)s, where each could have had %(modest_modest)s.",
            **told,
        ),
    )


CLAIMS = [
    Claim(
        "live_server",
        _("An escalating penalty makes it pay to leave room for B, with nobody watching."),
        _penalty_works_alone,
    ),
    Claim(
        "live_commons",
        _("Each heavy user gains by taking more, whatever the others do, so all end with less."),
        _tragedy,
    ),
]
