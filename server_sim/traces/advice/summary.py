"""The advice on one page: the verdict, who gains, the best rules, and what to know first."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from server_sim import quantities
from server_sim.i18n import Phrase, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.traces.advice.choosing import WORTH_THE_TROUBLE, can_be_recommended, must_be_tried
from server_sim.traces.advice.queue_families import QUEUE_FAMILIES
from server_sim.traces.advice.queue_trials import Waits
from server_sim.traces.advice.ranking import LogAdvice, Ranked
from server_sim.traces.advice.request import ALL_FAMILIES, OwnRule
from server_sim.traces.advice.warnings import is_short
from server_sim.traces.replaying.pools import Pool
from server_sim.traces.usage import HOUR

RULES_SHOWN = 3
SMALL_GAIN = 0.05
GROUPS = {"light": _("Light users"), "heavy": _("Heavy users")}


class Effect(NamedTuple):
    """How much more a group's jobs wait than today, in all. Each is below zero for a gain.

    There are no `hours` where the replay is far from the log, and no `share` of no waiting.
    """

    hours: float | None
    share: float | None

    @property
    def in_words(self) -> Phrase:
        if self.hours is not None:
            size, hours = abs(self.hours), numeral(abs(self.hours), int(abs(self.hours) < 10))
            if size < 0.05 and abs(self.share or 0) >= 0.005:
                time = quantities.duration(60 * size)
                less, more = _("%(time)s less", time=time), _("%(time)s more", time=time)
                return less if self.hours < 0 else more
            less, more = (
                _("%(hours)s hours less", hours=hours),
                _("%(hours)s hours more", hours=hours),
            )
            return _("no change") if size < 0.05 else less if self.hours < 0 else more
        if self.share is None:
            return _("not known")
        share = percent(abs(self.share))
        less, more = _("%(share)s less", share=share), _("%(share)s more", share=share)
        return _("no change") if abs(self.share) < 0.005 else less if self.share < 0 else more


def rule_in_words(name: str, setting: Phrase | None) -> Phrase:
    title = ALL_FAMILIES[name].title
    return _("%(rule)s, %(setting)s", rule=title, setting=setting) if setting else title


def title_of(ranked: Ranked) -> Phrase:
    return rule_in_words(ranked.name, ranked.best.setting)


def chosen_change(advice: LogAdvice) -> Ranked | None:
    """The recommended rule, unless it is what the site has, or the replay is not to be trusted."""
    is_a_change = advice.recommended != advice.question.baseline and not is_unconfirmed(advice)
    return advice.named(advice.recommended) if is_a_change else None


def is_unconfirmed(advice: LogAdvice) -> bool:
    """Whether the log's own waits fail to bear the replay out."""
    if advice.fit:
        return advice.fit.is_far_off or not advice.account.has_waits
    return advice.account.is_of_a_queue


def headline(advice: LogAdvice) -> Phrase:
    chosen = advice.named(advice.recommended)
    if advice.account.users == 1:
        return _("One user needs no rule")
    if is_unconfirmed(advice):
        if not advice.fit:
            return _("This log is from a batch queue, and was replayed with none")
        if advice.account.has_waits:
            return _("The replay is too far from your log to recommend a rule")
        if advice.account.has_starts:
            return _("Keep what you have: no job waited")
        return _("The log has no waits to check the replay against")
    if chosen is None:
        return _("The chosen rules, replayed")
    if chosen.best.logged.overloaded:
        return _("This server is too small for its work")
    if chosen.name == "linux":
        return _("This server needs no rule")
    if chosen_change(advice) is None:
        return _("Keep what you have")
    if is_short(advice):
        return _("Best for this short log: %(rule)s", rule=title_of(chosen))
    return _("Recommended: %(rule)s", rule=title_of(chosen))


def _as_a_share(more_hours: float, hours_before: float) -> float | None:
    """A change from next to no waiting has no meaningful share."""
    if hours_before > 0.01:
        return more_hours / hours_before
    return None if more_hours else 0


def effects_of(advice: LogAdvice, ranked: Ranked) -> dict[str, Effect]:
    """For each group that there is, against what the site runs now."""
    if (now := advice.named(advice.question.baseline)) is None:
        return {}
    found = {}
    for group in GROUPS:
        before, after = (getattr(each.best.logged, f"{group}_hours") for each in (now, ranked))
        if getattr(advice.usage, group).users and before is not None:
            more = None if after is None else after - before
            share = None if more is None else _as_a_share(more, before)
            scale = getattr(advice.fit, group).scale if advice.fit else 1
            hours = None if more is None or is_unconfirmed(advice) else more * scale
            found[group] = Effect(hours, share)
    return found


def best_rules(advice: LogAdvice) -> list[Ranked]:
    """Those that help, can be brought about, and differ. The recommended one is first."""
    if (now := advice.named(advice.question.baseline)) is None or advice.account.users == 1:
        return []
    chosen, fair_share = chosen_change(advice), advice.named("per_user")

    def is_worth_showing(ranked: Ranked) -> bool:
        if ranked.standing >= now.standing or ranked.name in ("linux", "fcfs") or ranked is chosen:
            return False
        if fair_share and ranked.name.startswith("per_user+"):
            faults, score = fair_share.best.standing
            return ranked.best.standing < (faults, score * (1 - WORTH_THE_TROUBLE))
        is_free = can_be_recommended(ranked.name, ranked.best, advice.question, 0)
        return is_free or ranked.name in QUEUE_FAMILIES or ALL_FAMILIES[ranked.name].is_bought

    return [*filter(None, [chosen]), *filter(is_worth_showing, advice.ranking)][:RULES_SHOWN]


def what_it_does(ranked: Ranked) -> list[Phrase]:
    if family := QUEUE_FAMILIES.get(ranked.name):
        return [family.summary]
    return [policy.summary for policy in ranked.best.policies]


def price_of(ranked: Ranked) -> Phrase | None:
    """What speaks against a rule."""
    if ranked.best.logged.overloaded:
        return _("The backlog keeps growing under it.")
    if cost := ranked.best.logged.cost:
        return _(
            "It adds %(share)s to the server’s cost, and only free rules are recommended.",
            share=percent(math.ceil(100 * cost - 1e-9) / 100),
        )
    if not (count := ranked.best.changed_jobs):
        return None
    if ranked.name == "better_requests":
        return _("Jobs that would run out of time, and run again: %(count)s.", count=numeral(count))
    if ranked.name == "time_limit":
        return _("Jobs that would have to be split: %(count)s.", count=numeral(count))
    return _("Jobs that would have to be made narrower: %(count)s.", count=numeral(count))


def reasons(advice: LogAdvice) -> Iterator[Phrase]:
    """Why the verdict is what it is."""
    check, chosen = advice.check, advice.named(advice.recommended)
    if advice.account.users == 1:
        yield _("The rules divide cores between users, and all these jobs count as one user’s.")
    elif is_unconfirmed(advice):
        yield _why_unconfirmed(advice)
    elif chosen is None:
        needed = ", ".join(must_be_tried(advice.question))
        yield _("To get a recommendation, also try these rules: %(names)s.", names=needed)
    elif check and (checked := advice.named(check.name)):
        if chosen.best.logged.overloaded and chosen is checked:
            yield _("Until it has more cores, the best rule is: %(rule)s.", rule=title_of(chosen))
        if chosen is checked and check.outcome != "fewer_faults":
            yield from _if_for_gaming_alone(advice, chosen)
        yield {
            "fewer_faults": _(
                "It is chosen since it keeps the memory from filling, or the backlog from growing."
            ),
            "holds": _(
                "It was chosen on the first two thirds of the log. As a check, it also beat your "
                "current set-up on the last third."
            ),
            "fails": _(
                "“%(rule)s” did best on the first two thirds of the jobs, but was not clearly "
                "better than what you have on the last third.",
                rule=title_of(checked),
            ),
            "too_few_jobs": _("The log has too few jobs to double-check this choice."),
        }[check.outcome]
    elif chosen_change(advice) is None:
        yield _(
            "Of the free rules that a real server has a setting for, none does clearly better "
            "than your current set-up."
        )
    if extra := advice.cores_to_keep_up:
        yield _("It takes about %(cores)s more cores to keep up.", cores=numeral(extra))


def _why_unconfirmed(advice: LogAdvice) -> Phrase:
    if not advice.fit:
        return _("For advice on your queue, replay the log as a queue, and name no other rule.")
    if advice.account.has_waits:
        return _(
            "First check what you have said that you run now: the size of each partition, which of "
            "them share nodes, and backfilling. A real queue also has reservations, limits and "
            "downtime, which the replay lacks. So the changes below show only a direction."
        )
    if advice.account.has_starts:
        return _("If jobs start at once and share the cores, replay it as a server with no queue.")
    return _("Make the log again with each job’s start time.")


def _if_for_gaming_alone(advice: LogAdvice, chosen: Ranked) -> Iterator[Phrase]:
    light = effects_of(advice, chosen).get("light")
    is_small = light and (abs(light.hours or 0) < 0.05 or abs(light.share or 0) < SMALL_GAIN)
    if is_small and not advice.fit:
        yield _(
            "It changes little for these jobs. It is a safeguard, for when heavy users start more "
            "workers to get ahead."
        )


def basis(advice: LogAdvice) -> Iterator[Phrase]:
    account, cores = advice.account, advice.question.cores or 1
    yield _(
        "From %(used)s of %(all)s jobs over %(time)s, on %(cores)s cores at %(load)s load.",
        used=numeral(account.jobs_used),
        all=numeral(account.jobs_in_file),
        time=quantities.duration(advice.usage.seconds / 60),
        cores=numeral(cores),
        load=percent(advice.usage.mean_cores / cores),
    )
    if (memory_gb := advice.question.memory_gb) and not advice.fit:
        yield _("The server has %(size)s GB.", size=numeral(memory_gb))
    yield _(
        "Heavy users: %(heavy)s, with %(share)s of the work. Light users: %(light)s.",
        heavy=numeral(advice.usage.heavy.users),
        share=percent(advice.usage.heavy.share),
        light=numeral(advice.usage.light.users),
    )
    yield _("Rules are measured against what you run now: %(setup)s.", setup=setup_in_words(advice))


def setup_in_words(advice: LogAdvice) -> Phrase:
    now = advice.question.now
    if not advice.fit:
        return _("fair share") if now.fair_share else _("no rule")
    setup = {
        (True, True): _("backfilling, with fair share"),
        (True, False): _("backfilling, with no fair share"),
        (False, True): _("fair share, with no backfilling"),
        (False, False): _("no backfilling, and no fair share"),
    }[now.backfilling is not False, bool(now.fair_share)]
    if most := now.max_cores_per_user:
        return _("%(setup)s, and %(cores)s cores for each user", setup=setup, cores=numeral(most))
    return setup


def own_rule_in_words(rule: OwnRule) -> Phrase:
    setting = ALL_FAMILIES[rule.name].setting
    return rule_in_words(rule.name, setting(rule.value) if setting else None)


def as_a_time(seconds: float) -> Phrase:
    if seconds < 2 * HOUR:
        return _("%(minutes)s min", minutes=numeral(seconds / 60, int(seconds < 600)))
    return _("%(hours)s h", hours=numeral(seconds / HOUR, int(seconds < 100 * HOUR)))


def fit_by_group(advice: LogAdvice) -> list[tuple[Phrase, Waits]]:
    if not ((fit := advice.fit) and advice.account.has_waits):
        return []
    groups = [(GROUPS["light"], fit.light), (GROUPS["heavy"], fit.heavy)] * bool(fit.light.jobs)
    return [(_("All jobs"), fit.everyone), *groups]


def fit_by_pool(advice: LogAdvice) -> list[tuple[Phrase, Waits]]:
    def label(pool: Pool) -> Phrase:
        size = {"name": pool.name or "–", "cores": numeral(pool.cores)}
        if pool.gpus:
            return _("%(name)s (%(cores)s cores, %(gpus)s GPUs)", gpus=numeral(pool.gpus), **size)
        return _("%(name)s (%(cores)s cores)", **size)

    if not advice.fit or len(advice.pools) < 2:
        return []
    return list(zip(map(label, advice.pools), advice.fit.pools, strict=True))
