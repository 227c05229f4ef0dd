"""The advice in words."""

import math
from collections.abc import Iterator, Sequence

from server_sim.i18n import Numeral, Phrase, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.advice.ranking import Change, LogAdvice, Ranked
from server_sim.traces.deploy import linux, slurm
from server_sim.traces.deploy.linux import RECOMMENDABLE
from server_sim.traces.deploy.recipe import Recipe
from server_sim.traces.log import ReadReport

# A user whose slowdown changes by less than this neither gains nor loses.
NOTICEABLE = 0.05
MIN_DAYS = 7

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


def title_of(ranked: Ranked) -> Phrase:
    title, setting = FAMILIES[ranked.name].title, ranked.best.setting
    return _("%(rule)s, %(setting)s", rule=title, setting=setting) if setting else title


def recipes_of(advice: LogAdvice, ranked: Ranked) -> dict[str, Recipe]:
    """By the kind of server, with the log's own first."""
    has_logins, cores = advice.account.has_logins, advice.question.cores or 1
    heavy = [user.name if has_logins else "" for user in advice.usage.users if user.is_heavy]
    policies = ranked.best.policies
    found = {server: linux.recipe_for(policies, cores, heavy, server) for server in linux.SERVICES}
    on_slurm = {"slurm": slurm.nearest_recipe(policies, advice.usage)}
    return on_slurm | found if advice.account.is_of_slurm else found | on_slurm


def cores_in_words(account: ReadReport) -> Phrase:
    return {
        "file": _("The file states this many cores."),
        "peak": _(
            "The cores are a guess: the most that were in use at once. Give the real number."
        ),
        "load": _("The cores are a guess, from the load and the widest job. Give the real number."),
    }[account.cores_from]


def basis(advice: LogAdvice) -> Iterator[Phrase]:
    account, cores = advice.account, advice.question.cores or 1
    yield _(
        "From %(used)s of %(all)s jobs over %(days)s days, on %(cores)s cores at %(load)s load.",
        used=numeral(account.jobs_used),
        all=numeral(account.jobs_in_file),
        days=numeral(advice.usage.seconds / 86400, 1),
        cores=numeral(cores),
        load=percent(advice.usage.mean_cores / cores),
    )
    if memory_gb := advice.question.memory_gb:
        yield _("The server has %(size)s GB.", size=numeral(memory_gb))


def warnings(advice: LogAdvice) -> Iterator[Phrase]:
    """What to know before acting on the advice."""
    account = advice.account
    if account.is_of_a_queue:
        yield _(
            "This log is from a batch queue, and the replay has none: all jobs start at once and "
            "share the cores. It shows whose work is in whose way, and does not predict the waits "
            "in your queue."
        )
    if advice.usage.seconds < MIN_DAYS * 86400:
        yield _("The log covers less than a week, which is too little to choose a rule by.")
    if not advice.cores_are_given and account.cores_from != "file":
        yield cores_in_words(account)


def logged_waits(advice: LogAdvice) -> Iterator[Phrase]:
    light, heavy = advice.usage.light, advice.usage.heavy
    if advice.account.has_waits and light.users:
        yield _(
            "In the log itself, light users waited %(light)s minutes on average, and one job in "
            "twenty over %(light_tail)s. For heavy users it was %(heavy)s and %(heavy_tail)s "
            "minutes.",
            light=_minutes(light.mean_wait),
            light_tail=_minutes(light.wait_p95),
            heavy=_minutes(heavy.mean_wait),
            heavy_tail=_minutes(heavy.wait_p95),
        )


def headline(advice: LogAdvice) -> Phrase:
    chosen = advice.named(advice.recommended)
    if chosen is None:
        is_alone = advice.account.users == 1
        return _("One user needs no rule") if is_alone else _("The chosen rules, replayed")
    if chosen.best.logged.overloaded:
        return _("This server is too small for its work")
    if chosen.name == "linux":
        return _("This server needs no rule")
    return _("Recommended: %(rule)s", rule=title_of(chosen))


def own_headline(own: Ranked) -> Phrase:
    return _("Your rule: %(rule)s", rule=title_of(own))


def findings(advice: LogAdvice) -> Iterator[Phrase]:
    bare, chosen = advice.named("linux"), advice.named(advice.recommended)
    if advice.account.users == 1:
        yield _("The rules divide cores between users, and all these jobs count as one user’s.")
    elif chosen is None:
        yield _("A rule is recommended only if linux and per_user are among those tried.")
    if bare is None:
        return
    if bare.best.logged.overloaded:
        yield _("The backlog keeps growing, so the slowdowns depend on how long the log is.")
    if chosen is None:
        return
    before, after = bare.best, chosen.best
    if chosen is bare:
        yield _("No rule that Linux has a setting for does clearly better than none.")
    else:
        if chosen.best.logged.overloaded:
            yield _("Until it has more cores, the best rule is: %(rule)s.", rule=title_of(chosen))
        yield from effects(advice, chosen)
    if before.is_over_memory:
        yield _(
            "With no rule the jobs need more memory than there is for %(before)s of the time, and "
            "with this advice for %(after)s.",
            before=percent(before.logged.over_memory, 1),
            after=percent(after.logged.over_memory, 1),
        )
    first = next(each for each in advice.ranking if not FAMILIES[each.name].is_bought)
    if first.standing < chosen.standing and first.name in RECOMMENDABLE:
        yield _("“%(rule)s” is a little better, but more trouble.", rule=title_of(first))
    elif first.standing < chosen.standing:
        yield _(
            "“%(rule)s” ranks higher, but Linux has no exact setting for it.", rule=title_of(first)
        )


def effects(advice: LogAdvice, ranked: Ranked) -> Iterator[Phrase]:
    """What a rule does, and how it compares with none."""
    for policy in ranked.best.policies:
        yield _("%(rule)s: %(what)s", rule=policy.title, what=policy.summary)
    if (bare := advice.named("linux")) is None:
        return
    before, after = bare.best, ranked.best
    yield _(
        "Light users’ jobs take %(after)s times their run time, against %(before)s with no "
        "rule. For heavy users it is %(heavy_after)s, against %(heavy_before)s.",
        before=_times(before.logged.light_slowdown),
        after=_times(after.logged.light_slowdown),
        heavy_before=_times(before.logged.heavy_slowdown),
        heavy_after=_times(after.logged.heavy_slowdown),
    )
    yield _(
        "If the heavy users start %(factor)s times as many workers, the light users’ jobs take "
        "%(after)s times their run time with the rule, and %(before)s without.",
        factor=numeral(advice.question.gaming_factor),
        before=_times(before.gamed.light_slowdown),
        after=_times(after.gamed.light_slowdown),
    )


def on_own_rule(advice: LogAdvice) -> Iterator[Phrase]:
    if (own := advice.own) is None:
        return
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
    if extra := advice.cores_to_keep_up:
        yield _("It takes about %(cores)s more cores to keep up.", cores=numeral(extra))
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
