"""A log, replayed under each policy."""

from collections.abc import Iterable, Iterator
from uuid import UUID

from django.utils.translation import gettext

from games.accounts.models import Visitor
from games.experiments.run_kinds.base import ProgressReporter, RunKind, as_progress
from games.exports.tables import ExportTable
from games.logs import storage
from games.logs.models import Log
from games.logs.run_kinds.replay_display import display_of, worded
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.labs.acela import predicted_requests
from server_sim.schema import FirstVersion, Name, Schema
from server_sim.traces import AdviceRequest, LogAdvice, ReadOptions, advise
from server_sim.traces.advice import report
from server_sim.traces.advice import summary as advice_summary
from server_sim.traces.advice.ranking import Change
from server_sim.traces.advice.recipes import recipes_of
from server_sim.traces.usage import User

TOPICS = ("reasons", "warnings", "findings", "who_gains", "on_own_rule", "on_buying", "basis")

FIGURES = {
    "light_slowdown": "The mean over light users' jobs of the time taken over the logged run time",
    "light_slowdown_p95": "The 95th percentile of the same",
    "heavy_slowdown": "The mean over heavy users' jobs",
    "idle": "The share of the cores that is unused",
    "idle_while_wanted": "The share of the cores that a rule kept idle while someone wanted them",
    "over_memory": "The share of the time in which the jobs need more memory than there is",
    "cost": "What is bought, as a share of the present server's cost",
    "overloaded": "1 if the backlog keeps growing",
    "light_hours": "The hours that light users' jobs take beyond their run times, in all",
    "heavy_hours": "The same for heavy users",
    "mean_wait": "The mean seconds that a job waits in a queue",
    "bounded_slowdown": "The mean slowdown, with a run time under ten seconds counted as ten",
}
TRIALS = {
    "policy": "The family of rules",
    "value": "Its cores, GPUs, workers, GB, nice, hours or per cent; for on_demand, the "
    "slowdown at which a job leaves",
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
    "gpu_hours": "GPUs times run time",
}
CHANGES = {
    "slowdown_before": "The user's mean slowdown today; empty with none to compare",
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


def _execute(asked: ReplayParameters, reporter: ProgressReporter) -> LogAdvice:
    log = storage.read_jobs(asked.log, asked.reading)
    return advise(log, asked.question, as_progress(reporter), predict=predicted_requests)


def check_owns_log(owner: Visitor, uid: UUID) -> None:
    """An imported run may name any log."""
    if not Log.open_to(owner).filter(uid=uid).exists():
        raise RefusedError("no_log", _("Its log is gone, or is not yours. Upload it again."))


def _without_names(advice: LogAdvice) -> LogAdvice:
    """Users are numbered by size. A cell that was skipped may hold a name too."""
    names = {user.name: f"#{number}" for number, user in enumerate(advice.usage.users, start=1)}

    def renamed(listed: Iterable[User | Change]) -> list[User | Change]:
        return [each.model_copy(update={"name": names.get(each.name, "#")}) for each in listed]

    account = advice.account
    without_cells = {
        key: [each.model_copy(update={"first_value": ""}) for each in getattr(account, key)]
        for key in ("skipped", "other_rows")
    }
    return advice.model_copy(
        update={
            "account": account.model_copy(update=without_cells),
            "usage": advice.usage.model_copy(update={"users": renamed(advice.usage.users)}),
            "changes": renamed(advice.changes),
            "own_changes": renamed(advice.own_changes),
        }
    )


def _tables(_asked: ReplayParameters, advice: LogAdvice) -> dict[str, ExportTable]:
    def summary() -> Iterator[tuple[str, str]]:
        shown = display_of(advice)
        chosen = advice_summary.chosen_change(advice)
        yield "headline", shown.headline
        for each in shown.fit + shown.fit_by_pool:
            yield "logged_and_replayed_wait", f"{each.label}: {each.logged}, {each.replayed}"
        if chosen:
            yield from (("hours", line) for line in worded(report.in_hours(advice, chosen)))
        for topic in TOPICS:
            yield from ((topic, line) for line in getattr(shown, topic))
        for whose, ranked in (("", chosen), ("own_rule_", advice.own)):
            if ranked:
                kind, recipe = next(iter(recipes_of(advice, ranked).items()))
                yield from ((f"{whose}{kind}_cautions", line) for line in worded(recipe.cautions))
                for step, script in recipe.scripts.items():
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
    said = [
        advice_summary.headline(advice),
        *([report.own_headline(advice.own)] if advice.own else []),
    ]
    setup = worded([advice_summary.setup_in_words(advice)] if advice.fit else [])
    return " · ".join([*worded(said), cores, *setup])


KIND = RunKind(
    name="replay",
    title=_("Log replay"),
    parameters=ReplayParameters,
    result=LogAdvice,
    describe=lambda asked: gettext("Which rule for %(name)s?") % {"name": asked.name},
    queue=lambda _asked: "long",
    execute=_execute,
    display=lambda _asked, advice: display_of(advice),
    display_version=2,
    conclude=_conclusion,
    table_names=("summary", "policies", "users"),
    tables=_tables,
    for_others=_without_names,
    check_owner=lambda owner, asked: check_owns_log(owner, asked.log),
)
