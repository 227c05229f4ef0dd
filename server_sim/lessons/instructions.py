"""What to tell each role, made from the rules' own numbers."""

from collections.abc import Iterator

from server_sim import quantities
from server_sim.i18n import Phrase, listed, numeral, percent, wording
from server_sim.i18n import phrase as _
from server_sim.live import instructions as live
from server_sim.play.choices import Role
from server_sim.play.rules import Rules

_STAKES_IN_A_QUEUE = {
    Role.A: _("Your thesis needs one more simulation. You are the first to reach the server."),
    Role.B: _("You have a short job, but you come last. You hope to slip it into a gap."),
}


def has_deadline(rules: Rules) -> bool:
    """Whether B's job is told as a report that is due, and not as a race or an equal's work."""
    if rules.payoffs.table:
        return any(regime.need_chance < 1 for regime in rules.regimes)
    return bool(rules.live) or rules.payoffs.scored_on == "work"


def stakes(rules: Rules, role: Role) -> Phrase:
    """Who the player is, and why the server matters to them."""
    if role == Role.LA:
        return _(
            "You look after the server. When somebody’s work is late, they knock on your door. "
            "You can set rules, but most rules cost you points."
        )
    if rules.asks_for_time:
        return _STAKES_IN_A_QUEUE[role]
    if role == Role.A:
        return _(
            "Your thesis needs a simulation that runs all week. Every bit of the server that you "
            "can get takes it further."
        )
    if has_deadline(rules):
        return _(
            "You hardly use the server. But now and then you have a report that is due at three "
            "o’clock, and you cannot finish it without the server."
        )
    return _("You have work of your own for the server, and you choose after A has chosen.")


def goal(rules: Rules, role: Role) -> Phrase:
    if role == Role.LA:
        return _("You score the users’ average, minus what your rules cost.")
    if rules.live:
        return live.GOALS[role]
    if rules.asks_for_time and rules.payoffs.overrun_chance and not has_deadline(rules):
        return _("You score the most if your job is done soon, with little risk of being stopped.")
    if role == Role.B and has_deadline(rules):
        return _("You score by far the most when a report is all done in time.")
    if rules.payoffs.table:
        return _("Score as many points as you can. A table shows what each choice gives.")
    if rules.payoffs.scored_on == "finish_time":
        return _("The sooner your job is done, the more points you score.")
    return _("The more you get computed, the more points you score.")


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
            "The game lasts at least %(rounds)s. After each round from then on, the chance of "
            "one more is %(chance)s.",
            rounds=quantities.rounds(rules.rounds),
            chance=percent(rules.continue_chance),
        )
    if not rules.has_queue:
        yield live.WHAT_A_WORKER_IS
    if rules.payoffs.table:
        yield _("The points come from the table.")
    else:
        yield _(
            "The server has %(cores)s. The plots cut a round into %(ticks)s steps, called ticks.",
            cores=quantities.cores(rules.server.cores),
            ticks=numeral(rules.ticks),
        )
    yield from live.about_workers(rules)
    if rules.asks_for_time and (risk := rules.payoffs.overrun_chance):
        yield _(
            "A real job may outlast its request, and is then stopped. Here that risk is taken off "
            "your points: %(risk)s for an exact request, and half as much for twice the time.",
            risk=percent(risk),
        )
    line = rules.line if rules.asks_for_time or rules.other_jobs else ()
    if line:
        yield _("The jobs come in this order: %(jobs)s.", jobs=listed([job.name for job in line]))
    for job in line:
        yield _(
            "%(name)s has a job that needs %(cores)s for %(ticks)s.",
            name=job.name,
            cores=quantities.cores(job.workers),
            ticks=quantities.ticks(job.run_time),
        )
    if rules.shift_chance and len(rules.regimes) > 1:
        yield _("The jobs can change from one round to the next, without warning.")
    for lever in rules.levers:
        if lever.switched_by == "nobody":
            yield lever.policy.in_words()


def _for_heavy(rules: Rules) -> Iterator[Phrase]:
    payoffs = rules.payoffs
    if payoffs.table:
        yield _("A chooses first, and picks a row of the table.")
    elif payoffs.scored_on == "finish_time":
        yield _("A chooses first.")
        yield _race(rules)
    else:
        yield _(
            "A chooses first. Keeping %(cores)s busy for the whole round gives %(full)s, and half "
            "as many cores give %(half)s.",
            cores=quantities.cores(rules.work_for_par / rules.ticks),
            full=quantities.points(payoffs.full_points),
            half=quantities.points(payoffs.full_points * 0.5**payoffs.heavy_power),
        )
    if rules.urgent_chance:
        yield _(
            "The chance that a round is urgent is %(chance)s. Then A’s points count %(times)s, "
            "and only A knows.",
            chance=percent(rules.urgent_chance),
            times=quantities.times(rules.urgency),
        )


def _for_light(rules: Rules) -> Iterator[Phrase]:
    payoffs, probabilities = rules.payoffs, {regime.need_chance for regime in rules.regimes}
    if payoffs.table:
        yield _("B sees what A chose, and then picks a column.")
    elif payoffs.scored_on == "finish_time":
        yield _("B sees what A chose, and then chooses.")
        yield _race(rules)
    else:
        yield _(
            "B sees what A chose, and then chooses. A report needs %(cores)s for the whole round, "
            "and gives %(full)s. Half a report gives %(half)s.",
            cores=quantities.cores(rules.light.work / rules.ticks),
            full=quantities.points(payoffs.full_points),
            half=quantities.points(payoffs.full_points * 0.5**payoffs.light_power),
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
    yield _("LA scores the average of the users who had a job, minus what the rules cost.")
    if rules.switches:
        yield _("In each round LA may change one rule. The change holds from the next round.")
    if rules.answers_requests:
        yield _("When A asks for the cap to be lifted, LA says yes or no.")


def _race(rules: Rules) -> Phrase:
    return _(
        "The job gives %(full)s if it is as quick as on an empty server, and half as many if it "
        "takes twice as long.",
        full=quantities.points(rules.payoffs.full_points),
    )
