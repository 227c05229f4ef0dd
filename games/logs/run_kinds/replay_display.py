"""What the page of a replay shows."""

import re
from collections.abc import Iterable
from typing import Literal

from django.utils.translation import gettext
from pydantic import BaseModel

from server_sim.i18n import Phrase
from server_sim.traces import LogAdvice, Usage
from server_sim.traces.advice import report, summary
from server_sim.traces.advice.assumptions import assumptions
from server_sim.traces.advice.follow_up import shows_waits
from server_sim.traces.advice.queue_trials import Waits
from server_sim.traces.advice.ranking import Change, Ranked
from server_sim.traces.advice.recipes import SERVERS, recipes_of
from server_sim.traces.advice.request import ALL_FAMILIES
from server_sim.traces.advice.trials import PolicyTrial, ReplayMetrics
from server_sim.traces.advice.warnings import notes_on_the_file, warnings

MAX_USERS_SHOWN = 300


class Setting(BaseModel):
    title: str
    score: float | None
    logged: ReplayMetrics
    gamed: ReplayMetrics


class Effect(BaseModel):
    hours: float | None
    share: float | None
    text: str


class Deployment(BaseModel):
    """A script is a list of places in the display's `script_parts`, which the rules share."""

    scripts: dict[str, list[int]]
    configuration: str
    cautions: list[str]


class Rule(BaseModel):
    name: str
    title: str
    does: list[str]
    price: str
    is_as_now: bool
    is_bought: bool
    is_overloaded: bool
    is_over_memory: bool
    effects: dict[str, Effect]
    best: Setting
    tried: list[Setting]
    deploy: dict[str, Deployment]


class WaitsInWords(BaseModel):
    label: str
    logged: str
    replayed: str
    is_far_off: bool


class Display(BaseModel):
    """`chosen` is the recommended rule, if that is a change. `best` are the rules to show first."""

    version: Literal[2] = 2
    is_of_a_queue: bool
    is_unconfirmed: bool
    shows_waits: bool
    fit: list[WaitsInWords]
    fit_by_pool: list[WaitsInWords]
    headline: str
    reasons: list[str]
    basis: list[str]
    warnings: list[str]
    findings: list[str]
    who_gains: list[str]
    on_buying: list[str]
    assumptions: list[str]
    recommended: str | None
    chosen: str | None
    best: list[str]
    cores: int
    rules: list[Rule]
    changes: list[Change]
    own: Rule | None
    on_own_rule: list[str]
    own_changes: list[Change]
    usage: Usage
    servers: dict[str, str]
    script_parts: list[str]


def shown_usage(usage: Usage) -> Usage:
    return usage.model_copy(update={"users": usage.users[:MAX_USERS_SHOWN]})


def worded(phrases: Iterable[Phrase | None]) -> list[str]:
    return [each.render(gettext) for each in phrases if each]


def display_of(advice: LogAdvice) -> Display:
    parts: dict[str, int] = {}
    rules = [_rule(advice, ranked, parts) for ranked in advice.ranking]
    own, chosen = advice.own and _rule(advice, advice.own, parts), summary.chosen_change(advice)
    return Display(
        is_of_a_queue=advice.fit is not None,
        is_unconfirmed=summary.is_unconfirmed(advice),
        shows_waits=shows_waits(advice.account, advice.question.model),
        fit=_in_words(summary.fit_by_group(advice)),
        fit_by_pool=_in_words(summary.fit_by_pool(advice)),
        headline=summary.headline(advice).render(gettext),
        reasons=worded(summary.reasons(advice)),
        basis=worded(summary.basis(advice)),
        # How the file was read can matter more than any rule.
        warnings=worded([*warnings(advice), *notes_on_the_file(advice)]),
        findings=worded([*report.findings(advice), *report.logged_waits(advice)]),
        who_gains=worded(report.who_gains(advice.changes)),
        on_buying=worded(report.on_buying(advice)),
        assumptions=worded(assumptions(advice)),
        recommended=advice.recommended,
        chosen=chosen and chosen.name,
        best=[each.name for each in summary.best_rules(advice)],
        cores=advice.question.cores or 1,
        rules=rules,
        changes=advice.changes[:MAX_USERS_SHOWN],
        own=own,
        on_own_rule=worded(report.on_own_rule(advice)),
        own_changes=advice.own_changes[:MAX_USERS_SHOWN],
        usage=shown_usage(advice.usage),
        servers={key: label.render(gettext) for key, label in SERVERS.items()},
        script_parts=list(parts),
    )


def _in_words(rows: Iterable[tuple[Phrase, Waits]]) -> list[WaitsInWords]:
    return [
        WaitsInWords(
            label=label.render(gettext),
            logged=summary.as_a_time(waits.logged).render(gettext),
            replayed=summary.as_a_time(waits.replayed).render(gettext),
            is_far_off=waits.is_far_off,
        )
        for label, waits in rows
    ]


def _setting(trial: PolicyTrial) -> Setting:
    title = trial.setting.render(gettext) if trial.setting else ""
    return Setting(title=title, score=trial.score, logged=trial.logged, gamed=trial.gamed)


def _rule(advice: LogAdvice, ranked: Ranked, parts: dict[str, int]) -> Rule:
    def places(script: str) -> list[int]:
        return [parts.setdefault(each, len(parts)) for each in re.split(r"(?<=\n}\n)", script)]

    family = ALL_FAMILIES[ranked.name]
    return Rule(
        name=ranked.name,
        title=family.title.render(gettext),
        does=worded(summary.what_it_does(ranked)),
        price="".join(worded([summary.price_of(ranked)])),
        is_as_now=ranked.best.is_as_now or ranked.name == advice.question.baseline,
        is_bought=family.is_bought,
        is_overloaded=ranked.best.is_overloaded,
        is_over_memory=ranked.best.is_over_memory,
        effects={
            group: Effect(**effect._asdict(), text=effect.in_words.render(gettext))
            for group, effect in summary.effects_of(advice, ranked).items()
        },
        best=_setting(ranked.best),
        tried=list(map(_setting, ranked.tried)),
        deploy={
            server: Deployment(
                scripts={step: places(script) for step, script in recipe.scripts.items()},
                configuration=recipe.configuration * (server == "jupyterhub"),
                cautions=worded(recipe.cautions),
            )
            for server, recipe in recipes_of(advice, ranked).items()
        },
    )
