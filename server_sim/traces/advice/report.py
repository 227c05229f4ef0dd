"""The details of the advice in words, which a page folds away."""

import math
from collections.abc import Iterator, Sequence

from server_sim.i18n import Numeral, Phrase, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.traces.advice import summary
from server_sim.traces.advice.choosing import can_be_recommended
from server_sim.traces.advice.ranking import Change, LogAdvice, Ranked
from server_sim.traces.advice.request import ALL_FAMILIES
from server_sim.traces.advice.summary import title_of

# A user whose slowdown changes by less than this neither gains nor loses.
NOTICEABLE = 0.05

FORMATS = {
    "swf": _("Standard Workload Format"),
    "sacct": _("Slurm’s sacct"),
    "record": _("server-sim record"),
    "table": _("Table"),
    "jobcomp": _("Slurm’s job completion log"),
    "pbs": _("PBS accounting"),
    "grid_engine": _("Grid Engine accounting"),
    "lsf": _("LSF accounting"),
    "pidstat": _("Samples from pidstat"),
    "atop": _("Samples from atop"),
}


def verdict(advice: LogAdvice) -> Iterator[Phrase]:
    """All that is said of the result, in the order of the page."""
    yield summary.headline(advice)
    if chosen := summary.chosen_change(advice):
        yield from in_hours(advice, chosen)
    yield from summary.reasons(advice)
    yield from details(advice)


def details(advice: LogAdvice) -> Iterator[Phrase]:
    yield from findings(advice)
    yield from who_gains(advice.changes)
    yield from logged_waits(advice)
    yield from on_buying(advice)


def in_hours(advice: LogAdvice, ranked: Ranked) -> Iterator[Phrase]:
    for group, effect in summary.effects_of(advice, ranked).items():
        yield _(
            "%(group)s, total wait: %(change)s.",
            group=summary.GROUPS[group],
            change=effect.in_words,
        )


def logged_waits(advice: LogAdvice) -> Iterator[Phrase]:
    light, heavy = advice.usage.light, advice.usage.heavy
    if advice.account.has_waits and light.users and not advice.fit:
        yield _(
            "In the log itself, light users waited %(light)s minutes on average, and one job in "
            "twenty over %(light_tail)s. For heavy users it was %(heavy)s and %(heavy_tail)s "
            "minutes.",
            light=_minutes(light.mean_wait),
            light_tail=_minutes(light.wait_p95),
            heavy=_minutes(heavy.mean_wait),
            heavy_tail=_minutes(heavy.wait_p95),
        )


def own_headline(own: Ranked) -> Phrase:
    return _("Your rule: %(rule)s", rule=title_of(own))


def findings(advice: LogAdvice) -> Iterator[Phrase]:
    now, chosen = advice.named(advice.question.baseline), advice.named(advice.recommended)
    if now and now.best.logged.overloaded:
        yield _("The backlog keeps growing, so the slowdowns depend on how long the log is.")
    if now is None or chosen is None or summary.is_unconfirmed(advice):
        return
    if chosen is not now:
        yield from effects(advice, chosen)
    if now.best.is_over_memory:
        yield _(
            "Today the jobs need more memory than there is for %(before)s of the time, and with "
            "this advice for %(after)s.",
            before=percent(now.best.logged.over_memory, 1),
            after=percent(chosen.best.logged.over_memory, 1),
        )
    first = next(each for each in advice.ranking if not ALL_FAMILIES[each.name].is_bought)
    if first.standing >= chosen.standing or first.name in ("linux", "fcfs", "easy"):
        return
    if can_be_recommended(first.name, first.best, advice.question, advice.account.jobs_used):
        yield _(
            "“%(rule)s” scores better over the whole log, but not by enough on both parts of it.",
            rule=title_of(first),
        )
    elif advice.fit:
        yield _("“%(rule)s” ranks higher, but asks more of the users.", rule=title_of(first))
    else:
        yield _(
            "“%(rule)s” ranks higher, but Linux has no exact setting for it.", rule=title_of(first)
        )


def effects(advice: LogAdvice, ranked: Ranked) -> Iterator[Phrase]:
    """How a rule compares with today's, on a server with no queue."""
    if advice.fit or (now := advice.named(advice.question.baseline)) is None:
        return
    before, after = now.best, ranked.best
    yield _(
        "Today, light users’ jobs take %(before)s times as long as on an empty server, and heavy "
        "users’ jobs %(heavy_before)s times. With the rule, that would be %(after)s and "
        "%(heavy_after)s times.",
        before=_times(before.logged.light_slowdown),
        after=_times(after.logged.light_slowdown),
        heavy_before=_times(before.logged.heavy_slowdown),
        heavy_after=_times(after.logged.heavy_slowdown),
    )
    yield _(
        "Suppose that the heavy users start %(factor)s times as many workers. Light users’ jobs "
        "then take %(after)s times as long as on an empty server with the rule, and %(before)s "
        "times without it.",
        factor=numeral(advice.question.gaming_factor),
        before=_times(before.gamed.light_slowdown),
        after=_times(after.gamed.light_slowdown),
    )


def on_own_rule(advice: LogAdvice) -> Iterator[Phrase]:
    if (own := advice.own) is None:
        return
    yield from summary.what_it_does(own)
    yield from in_hours(advice, own)
    yield from filter(None, [summary.price_of(own)])
    yield from effects(advice, own)
    if own.best.is_overloaded:
        yield _("Under it the backlog keeps growing, or some jobs never end.")
    elif (chosen := advice.named(advice.recommended)) and own.best.score and chosen.best.score:
        yield _(
            "It scores %(own)s, and the recommended rule %(other)s. Lower is better.",
            own=_times(own.best.score),
            other=_times(chosen.best.score),
        )
    yield from who_gains(advice.own_changes)


def who_gains(changes: Sequence[Change]) -> Iterator[Phrase]:
    for is_heavy in (False, True):
        ratios = [(c.after or math.inf) / c.before for c in changes if c.is_heavy == is_heavy]
        counts = {
            "all": numeral(len(ratios)),
            "gain": numeral(sum(ratio < 1 - NOTICEABLE for ratio in ratios)),
            "lose": numeral(sum(ratio > 1 + NOTICEABLE for ratio in ratios)),
        }
        if ratios and is_heavy:
            yield _("Heavy users: %(gain)s gain and %(lose)s lose, of %(all)s.", **counts)
        elif ratios:
            yield _("Light users: %(gain)s gain and %(lose)s lose, of %(all)s.", **counts)


def on_buying(advice: LogAdvice) -> Iterator[Phrase]:
    cores, bought = advice.question.cores or 1, advice.named("more_capacity")
    if advice.fit:
        return
    if extra := advice.cores_to_match:
        yield _(
            "To do as much for the light users with no rule, you would buy about %(cores)s more "
            "cores, which is %(share)s more.",
            cores=numeral(extra),
            share=percent(extra / cores),
        )
    elif advice.changes and extra is None:
        yield _("No server of a likely size does as much for the light users with no rule.")
    if bought and (most := bought.tried[-1]).logged.light_slowdown:
        yield _(
            "With %(cores)s cores in all and no rule, the light users’ slowdown is %(logged)s, or "
            "%(gamed)s if "
            "the heavy users game it, and %(idle)s of the server idles.",
            cores=numeral(cores + most.value),
            logged=_times(most.logged.light_slowdown),
            gamed=_times(most.gamed.light_slowdown),
            idle=percent(most.logged.idle),
        )


def _times(slowdown: float | None) -> str:
    return "∞" if slowdown is None else Numeral(f"{slowdown:,.{2 if slowdown < 10 else 0}f}")


def _minutes(seconds: float) -> str:
    return numeral(seconds / 60, 1 if seconds < 600 else 0)
