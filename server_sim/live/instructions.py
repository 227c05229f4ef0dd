"""What to tell each role of a live game, made from its own numbers."""

from collections.abc import Iterator

from server_sim.i18n import Numeral, Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.play.choices import Role
from server_sim.play.live_rules import LiveRules
from server_sim.play.rules import Rules

GOALS = {
    Role.A: _("Finish as many of your long jobs as you can."),
    Role.B: _("When a job comes, get it done before its deadline."),
}


def instructions(rules: Rules, live: LiveRules) -> dict[Role, list[Phrase]]:
    heavy = [
        _(
            "A starts one job at a time, and gets its points when it is done. To change its "
            "workers, A must kill it and begin again."
        )
    ]
    if rules.urgent_chance:
        heavy.append(_("Only A knows which jobs are worth the most."))
    light = [
        _(
            "B’s jobs come without warning. Each gives %(points)s points if it is done within "
            "%(seconds)s seconds, and else none.",
            points=numeral(rules.payoffs.full_points),
            seconds=_seconds(live, live.deadline),
        )
    ]
    administrator = [
        _("LA gets the mean of the users’ points, less the bill, which grows while a rule is on."),
        _(
            "LA can change a rule every %(seconds)s seconds.",
            seconds=_seconds(live, live.lever_pause),
        ),
    ]
    found = {Role.A: heavy, Role.B: light}
    return found | {Role.LA: administrator} if rules.has_administrator else found


def ground_rules(rules: Rules, live: LiveRules) -> Iterator[Phrase]:
    yield _(
        "The clock runs for %(seconds)s seconds, at %(ticks)s ticks a second. A worker can use one "
        "core at most, and with too many workers the cores are shared among them.",
        seconds=live.seconds,
        ticks=live.ticks_per_second,
    )
    if live.whole_class:
        yield _("The server has %(cores)s cores for each group.", cores=rules.server.cores)
    if charge := rules.payoffs.charge:
        yield _("Each worker costs its user %(charge)s points.", charge=numeral(charge, 4))
    if len(rules.heavy_menu.nice) > 1 or len(rules.light_menu.nice) > 1:
        yield _("A high nice value makes a worker give way to others.")
    yield _(
        "Where a rule speaks of a round, it means %(seconds)s seconds.",
        seconds=_seconds(live, rules.ticks),
    )
    for lever in rules.levers:
        if lever.switched_by == "nobody":
            yield lever.policy.in_words()


def _seconds(live: LiveRules, ticks: int) -> Numeral:
    return numeral(ticks / live.ticks_per_second, 1)
