"""Claims about batch queues."""

from collections.abc import Iterator

from server_sim.errors import InputError
from server_sim.i18n import numeral
from server_sim.i18n import phrase as _
from server_sim.lessons.claims.base import CLEARLY, Claim, Finding
from server_sim.lessons.equilibrium import LessonSolver, PossibleRound
from server_sim.play.choices import Choice, Role
from server_sim.play.draws import practice_draw
from server_sim.play.rounds import ways_to_work
from server_sim.play.rules import Rules
from server_sim.play.trials import JobOutcome, Reason, Situation


def requests_of(rules: Rules, role: Role) -> tuple[Choice, ...]:
    """A role's moves, the shortest request first."""
    if not rules.asks_for_time:
        raise InputError.because(_("the users do not choose how much time to request"))
    moves = ways_to_work(rules, rules.standing_levers, role)
    return tuple(move for move in moves if move.requested_time)


def round_with(theory: LessonSolver, heavy: Choice, light: Choice) -> PossibleRound:
    """Every B has a job, and makes the same request."""
    rules, draw = theory.rules, practice_draw(theory.rules)
    others = (light,) * (rules.light_count - 1)
    situation = Situation(
        rules.standing_levers, draw.worker_memory_factor, heavy, light, (), others
    )
    return theory.played(situation, draw)


def _padding(theory: LessonSolver) -> Iterator[Finding]:
    rules = theory.rules
    heavy, light = requests_of(rules, Role.A), requests_of(rules, Role.B)
    exact, by_heavy, by_light = (
        round_with(theory, *moves)
        for moves in ((heavy[0], light[0]), (heavy[-1], light[0]), (heavy[0], light[-1]))
    )
    yield Finding(
        by_heavy.scores["A"] > exact.scores["A"] + CLEARLY,
        _(
            "A scores %(exact)s if it requests %(least)s ticks, and %(padded)s if it requests "
            "%(most)s.",
            exact=numeral(exact.scores["A"]),
            least=heavy[0].requested_time,
            padded=numeral(by_heavy.scores["A"]),
            most=heavy[-1].requested_time,
        ),
    )
    waits = [_wait(each.trial.light) for each in (exact, by_heavy, by_light)]
    yield Finding(
        waits[1] > waits[0],
        _(
            "B makes its shortest request. It waits %(before)s ticks after A’s shortest request, "
            "and %(after)s after A’s longest.",
            before=numeral(waits[0]),
            after=numeral(waits[1]),
        ),
    )
    yield Finding(
        waits[2] > waits[0],
        _(
            "A makes its shortest request. B waits %(before)s ticks if it requests %(least)s, and "
            "%(after)s if it requests %(most)s.",
            before=numeral(waits[0]),
            least=light[0].requested_time,
            after=numeral(waits[2]),
            most=light[-1].requested_time,
        ),
    )
    selfish = theory.selfish(rules.standing_levers).in_a_round()
    best = theory.optimum(rules.standing_levers, selfish.draw, ())
    yield Finding(
        best.users_points > selfish.users_points + CLEARLY,
        _(
            "Selfish users score %(selfish)s together. With the best requests, they would score "
            "%(best)s.",
            selfish=numeral(selfish.users_points),
            best=numeral(best.users_points),
        ),
    )


def _wait(job: JobOutcome) -> float:
    if job.reason == Reason.TURNED_AWAY:
        raise InputError.because(_("the queue turns one of B’s requests away"))
    return round(job.wait, 6)


CLAIMS = (
    Claim(
        "padding",
        _(
            "Padding a request pays for a job that starts at once, and makes others wait. "
            "A job that needs a gap loses the gap by padding."
        ),
        _padding,
    ),
)
