"""What to tell each role of a live game, made from its own numbers."""

from collections.abc import Iterator

from server_sim import quantities
from server_sim.i18n import Phrase, percent
from server_sim.i18n import phrase as _
from server_sim.live.arrivals import DRAFT_POINTS
from server_sim.play.choices import Role
from server_sim.play.live_rules import LiveRules
from server_sim.play.rules import Rules

GOALS = {
    Role.A: _("You score for each long job that you finish."),
    Role.B: _("You score for each report that you finish before its deadline."),
}
WHAT_A_WORKER_IS = _(
    "A worker is a copy of your program, and can use one core. When there are more workers than "
    "cores, they share the cores, and each is slower."
)


def instructions(rules: Rules, live: LiveRules) -> dict[Role, list[Phrase]]:
    heavy = [
        _(
            "A starts one job at a time, and gets its points when it is done. To change the "
            "number of workers, A must stop the job and begin it again."
        )
    ]
    if rules.urgent_chance:
        heavy.append(_("Only A knows which jobs are worth the most."))
    light = [
        _(
            "B’s reports come without warning. Each gives %(points)s if it is done within "
            "%(seconds)s, and nothing if it is late.",
            points=quantities.points(rules.payoffs.full_points),
            seconds=_seconds(live, live.deadline),
        ),
        _(
            "B can settle for a draft, which is a third of the work and gives %(share)s of the "
            "points.",
            share=percent(DRAFT_POINTS),
        ),
    ]
    administrator = [
        _("LA scores the users’ average, minus the bill, which grows while a rule is on."),
        _(
            "After changing a rule, LA must wait %(seconds)s.",
            seconds=_seconds(live, live.lever_pause),
        ),
    ]
    found = {Role.A: heavy, Role.B: light}
    return found | {Role.LA: administrator} if rules.has_administrator else found


def ground_rules(rules: Rules, live: LiveRules) -> Iterator[Phrase]:
    yield _("The clock runs for %(seconds)s.", seconds=quantities.seconds(live.seconds))
    if not rules.has_queue:
        yield WHAT_A_WORKER_IS
    if live.whole_class:
        yield _(
            "The server has %(cores)s for each group.", cores=quantities.cores(rules.server.cores)
        )
    yield from about_workers(rules)
    yield _(
        "Where a rule speaks of a round, it means %(seconds)s. A second has %(ticks)s ticks.",
        seconds=_seconds(live, rules.ticks),
        ticks=live.ticks_per_second,
    )
    for lever in rules.levers:
        if lever.switched_by == "nobody":
            yield lever.policy.in_words()


def about_workers(rules: Rules) -> Iterator[Phrase]:
    """What holds in rounds too."""
    if charge := rules.payoffs.charge:
        yield _("Each worker costs its user %(points)s.", points=quantities.points(charge, 4))
    if any(len(rules.menu_of(role).nice) > 1 for role in (Role.A, Role.B)):
        yield _("Workers can be nice. The higher their nice value, the more they give way.")


def _seconds(live: LiveRules, ticks: int) -> Phrase:
    return quantities.seconds(ticks / live.ticks_per_second)
