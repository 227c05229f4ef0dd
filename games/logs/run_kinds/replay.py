"""A log, replayed under each policy."""

from collections.abc import Iterable, Iterator
from typing import Literal
from uuid import UUID

from django.utils.translation import gettext
from pydantic import BaseModel

from games.accounts.models import Visitor
from games.experiments.run_kinds.base import ProgressReporter, RunKind, as_progress
from games.exports.tables import ExportTable
from games.logs import storage
from games.logs.models import Log
from server_sim.errors import RefusedError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.schema import FirstVersion, Name, Schema
from server_sim.traces import AdviceRequest, LogAdvice, ReadOptions, Usage, advise, read_log
from server_sim.traces.advice import report
from server_sim.traces.advice.assumptions import assumptions
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.advice.ranking import Change, Ranked
from server_sim.traces.advice.trials import PolicyTrial, ReplayMetrics

MAX_USERS_SHOWN = 300

FIGURES = {
    "light_slowdown": "The mean over light users' jobs of the time taken over the logged run time",
    "light_slowdown_p95": "The 95th percentile of the same",
    "heavy_slowdown": "The mean over heavy users' jobs",
    "idle": "The share of the cores that is unused",
    "idle_while_wanted": "The share of the cores that a rule kept idle while someone wanted them",
    "over_memory": "The share of the time in which the jobs need more memory than there is",
    "cost": "What is bought, as a share of the present server's cost",
    "overloaded": "1 if the backlog keeps growing",
}
TRIALS = {
    "policy": "The family of rules",
    "value": "Its cores, workers, GB or nice; for on_demand, the slowdown at which a job leaves",
    "is_best": "1 for the family's best setting",
    "score": "Both groups and both cases in one figure; lower is better",
    "is_own": "1 for the rule that you gave",
    "users": "logged, or gamed with the heavy users multiplying their workers",
}
USERS = {
    "name": "The user",
    "is_heavy": "1 for a heavy user: unless you gave a count, the fewest who hold half the work",
    "jobs": "The number of jobs",
    "core_hours": "Cores times run time",
    "share": "The user's share of all work",
    "typical_cores": "The median cores of a job, by work",
    "peak_cores": "The most cores asked for at once",
    "peak_memory_gb": "The most memory asked for at once",
    "mean_wait": "Seconds from submit to start in the log itself; 0 if it has no start times",
}
CHANGES = {
    "slowdown_before": "The user's mean slowdown with no rule; empty with none to compare",
    "slowdown_after": "The same with the recommended rule",
    "slowdown_own": "The same with your own rule, if you gave one",
}
SUMMARY = {"topic": "What the line is about", "text": "The line, as on the page"}


class ReplayParameters(Schema):
    version: FirstVersion = 1
    log: UUID
    name: Name
    reading: ReadOptions = ReadOptions()
    question: AdviceRequest = AdviceRequest()


class Setting(BaseModel):
    title: str
    score: float | None
    logged: ReplayMetrics
    gamed: ReplayMetrics


class Deployment(BaseModel):
    scripts: dict[str, str]
    cautions: list[str]


class Rule(BaseModel):
    name: str
    title: str
    is_bought: bool
    is_overloaded: bool
    is_over_memory: bool
    best: Setting
    tried: list[Setting]
    deploy: dict[str, Deployment]


class Display(BaseModel):
    version: Literal[1] = 1
    headline: str
    basis: list[str]
    warnings: list[str]
    findings: list[str]
    who_gains: list[str]
    on_buying: list[str]
    assumptions: list[str]
    recommended: str | None
    cores: int
    rules: list[Rule]
    changes: list[Change]
    own: Rule | None
    on_own_rule: list[str]
    own_changes: list[Change]
    usage: Usage


def shown_usage(usage: Usage) -> Usage:
    return usage.model_copy(update={"users": usage.users[:MAX_USERS_SHOWN]})


def _execute(asked: ReplayParameters, _part: int, report: ProgressReporter) -> LogAdvice:
    with storage.opened(asked.log) as file:
        log = read_log(file, asked.reading)
    return advise(log, asked.question, as_progress(report))


def _check_owner(owner: Visitor, asked: ReplayParameters) -> None:
    """An imported run may name any log."""
    if not Log.open_to(owner).filter(uid=asked.log).exists():
        raise RefusedError("no_log", _("Its log is gone, or is not yours. Upload it again."))


def _display(_asked: ReplayParameters, advice: LogAdvice) -> Display:
    def worded(phrases: Iterable[Phrase]) -> list[str]:
        return [each.render(gettext) for each in phrases]

    def setting(trial: PolicyTrial) -> Setting:
        title = trial.setting.render(gettext) if trial.setting else ""
        return Setting(title=title, score=trial.score, logged=trial.logged, gamed=trial.gamed)

    def rule(ranked: Ranked) -> Rule:
        family = FAMILIES[ranked.name]
        return Rule(
            name=ranked.name,
            title=family.title.render(gettext),
            is_bought=family.is_bought,
            is_overloaded=ranked.best.is_overloaded,
            is_over_memory=ranked.best.is_over_memory,
            best=setting(ranked.best),
            tried=list(map(setting, ranked.tried)),
            deploy={
                kind: Deployment(scripts=recipe.scripts, cautions=worded(recipe.cautions))
                for kind, recipe in report.recipes_of(advice, ranked).items()
            },
        )

    return Display(
        headline=report.headline(advice).render(gettext),
        basis=worded(report.basis(advice)),
        warnings=worded(report.warnings(advice)),
        findings=worded([*report.findings(advice), *report.logged_waits(advice)]),
        who_gains=worded(report.who_gains(advice.changes)),
        on_buying=worded(report.on_buying(advice)),
        assumptions=worded([*assumptions(advice), *advice.account.notes]),
        recommended=advice.recommended,
        cores=advice.question.cores or 1,
        rules=list(map(rule, advice.ranking)),
        changes=advice.changes[:MAX_USERS_SHOWN],
        own=advice.own and rule(advice.own),
        on_own_rule=worded(report.on_own_rule(advice)),
        own_changes=advice.own_changes[:MAX_USERS_SHOWN],
        usage=shown_usage(advice.usage),
    )


def _tables(asked: ReplayParameters, advice: LogAdvice) -> dict[str, ExportTable]:
    def summary() -> Iterator[tuple[str, str]]:
        shown = _display(asked, advice)
        yield "headline", shown.headline
        for topic in ("warnings", "findings", "who_gains", "on_own_rule", "on_buying", "basis"):
            yield from ((topic, line) for line in getattr(shown, topic))
        recommended = next((each for each in shown.rules if each.name == shown.recommended), None)
        for whose, rule in (("", recommended), ("own_rule_", shown.own)):
            if rule:
                kind, deployment = next(iter(rule.deploy.items()))
                yield from ((f"{whose}{kind}_cautions", line) for line in deployment.cautions)
                for step, script in deployment.scripts.items():
                    yield from ((f"{whose}{kind}_{step}", line) for line in script.splitlines())
        yield from (("assumptions", line) for line in shown.assumptions)

    def trials() -> Iterator[list[object]]:
        for ranked in filter(None, (*advice.ranking, advice.own)):
            is_own = ranked is advice.own
            for trial in ranked.tried:
                is_best = trial.value == ranked.best.value and not is_own
                which = [ranked.name, trial.value, is_best, trial.score, is_own]
                for case in ("logged", "gamed"):
                    yield [*which, case, *(getattr(getattr(trial, case), key) for key in FIGURES)]

    def users() -> Iterator[list[object]]:
        before = {each.name: each.before for each in advice.changes or advice.own_changes}
        after, own = ({c.name: c.after for c in cs} for cs in (advice.changes, advice.own_changes))
        for user in advice.usage.users:
            slowdowns = (each.get(user.name) for each in (before, after, own))
            yield [*(getattr(user, key) for key in USERS), *slowdowns]

    return {
        "summary": ExportTable(SUMMARY, summary),
        "policies": ExportTable(TRIALS | FIGURES, trials),
        "users": ExportTable(USERS | CHANGES, users),
    }


def _conclusion(_asked: ReplayParameters, advice: LogAdvice) -> str:
    cores = gettext("%(cores)s cores") % {"cores": advice.question.cores}
    said = [report.headline(advice), *([report.own_headline(advice.own)] if advice.own else [])]
    return " · ".join([*(each.render(gettext) for each in said), cores])


KIND = RunKind(
    name="replay",
    title=_("Log replay"),
    parameters=ReplayParameters,
    result=LogAdvice,
    describe=lambda asked: gettext("Which rule for %(name)s?") % {"name": asked.name},
    queue=lambda _asked: "long",
    execute=_execute,
    display=_display,
    conclude=_conclusion,
    table_names=("summary", "policies", "users"),
    tables=_tables,
    check_owner=_check_owner,
)
