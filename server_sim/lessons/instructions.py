"""What to tell each role, made from the rules' own numbers."""

from collections.abc import Iterator

from server_sim.i18n import Phrase, numeral, percent, wording
from server_sim.i18n import phrase as _
from server_sim.live import instructions as live
from server_sim.play.choices import Role
from server_sim.play.rules import Rules


def goal(rules: Rules, role: Role) -> Phrase:
    if role == Role.LA:
        return _("Keep the users content, at the lowest price.")
    if rules.live:
        return live.GOALS[role]
    if rules.payoffs.table:
        return _("Get as many points as you can. The table shows what each move brings.")
    if rules.payoffs.scored_on == "finish_time":
        return _("Get your job done as early as you can.")
    if role == Role.A:
        return _("Get as much of your long job done as you can.")
    return _("When you have a job, get all of it done.")


def instructions(rules: Rules) -> dict[Role, list[Phrase]]:
    if rules.live:
        return live.instructions(rules, rules.live)
    found = {Role.A: list(_for_heavy(rules)), Role.B: list(_for_light(rules))}
    return found | {Role.LA: list(_for_administrator(rules))} if rules.has_administrator else found


def ground_rules(rules: Rules) -> Iterator[Phrase]:
    if rules.live:
        yield from live.ground_rules(rules, rules.live)
        return
    if rules.continue_chance:
        yield _(
            "From round %(rounds)s on, another round follows with a chance of %(chance)s.",
            rounds=rules.rounds,
            chance=percent(rules.continue_chance),
        )
    if charge := rules.payoffs.charge:
        yield _("Each worker costs its user %(charge)s points.", charge=numeral(charge, 4))
    if rules.payoffs.table:
        yield _("A worker is a process that wants one core. The points come from the table.")
    else:
        yield _(
            "A round lasts %(ticks)s ticks. A worker is a process: it does one unit of work a tick "
            "if it has one of the %(cores)s cores to itself. With too many workers, the cores are "
            "shared among them.",
            ticks=numeral(rules.ticks),
            cores=rules.server.cores,
        )
        if len(rules.heavy_menu.nice) > 1 or len(rules.light_menu.nice) > 1:
            yield _("A high nice value makes a worker give way to others.")
    if rules.shift_chance and len(rules.regimes) > 1:
        yield _("Conditions can shift from one round to the next, without warning.")
    for lever in rules.levers:
        if lever.switched_by == "nobody":
            yield lever.policy.in_words()


def _for_heavy(rules: Rules) -> Iterator[Phrase]:
    payoffs = rules.payoffs
    if payoffs.table:
        yield _("A picks a row of the table first.")
    elif payoffs.scored_on == "finish_time":
        yield _("A moves first.")
        yield _race(rules, rules.heavy.work)
    else:
        yield _(
            "A moves first, and gets %(full)s points for %(work)s units of work. Half of that "
            "gives %(half)s.",
            full=numeral(payoffs.full_points),
            work=numeral(rules.work_for_par),
            half=numeral(payoffs.full_points * 0.5**payoffs.heavy_power),
        )
    if rules.urgent_chance:
        yield _(
            "A round is secretly urgent with a chance of %(chance)s, and then counts "
            "%(times)s times.",
            chance=percent(rules.urgent_chance),
            times=rules.urgency,
        )


def _for_light(rules: Rules) -> Iterator[Phrase]:
    payoffs, probabilities = rules.payoffs, {regime.need_chance for regime in rules.regimes}
    if payoffs.table:
        yield _("B sees A’s move, and then picks a column.")
    elif payoffs.scored_on == "finish_time":
        yield _("B sees A’s move, and then moves.")
        yield _race(rules, rules.light.work)
    else:
        yield _(
            "B sees A’s move, and gets %(full)s points for a job of %(work)s units. Half of it "
            "gives %(half)s.",
            full=numeral(payoffs.full_points),
            work=numeral(rules.light.work),
            half=numeral(payoffs.full_points * 0.5**payoffs.light_power),
        )
    if len(probabilities) > 1:
        yield _("B has a job in some rounds only, and scores nothing in the others.")
    elif probabilities != {1}:
        probability = percent(probabilities.pop())
        yield _(
            "B has a job in %(chance)s of the rounds, and scores nothing in the others.",
            chance=probability,
        )
    if rules.secrets_last == "game":
        yield _("Nobody else learns which rounds those are until the game is over.")
    if rules.light_count > 1:
        yield _("There are %(count)s Bs, and they move at the same time.", count=rules.light_count)
    if lever := rules.bookable:
        yield _(
            "With each move, B may book “%(lever)s” for the next round.", lever=wording(lever.name)
        )


def _for_administrator(rules: Rules) -> Iterator[Phrase]:
    yield _("LA gets the mean score of the users who had work, less the price of the rules.")
    if rules.switches:
        yield _("LA may change one rule a round, and it holds from the next.")
    if rules.answers_requests:
        yield _("When A asks for the cap to be lifted, LA grants or refuses that.")


def _race(rules: Rules, work: float) -> Phrase:
    return _(
        "Its job of %(work)s units gives %(full)s points if it takes %(ticks)s ticks, and half as "
        "many if it takes twice as long.",
        work=numeral(work),
        full=numeral(rules.payoffs.full_points),
        ticks=numeral(work / rules.server.cores, 1),
    )
