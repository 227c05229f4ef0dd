"""From a span of a machine's history to the other tools: a log, advice on rules, and a lesson."""

from datetime import date, datetime
from io import BytesIO, StringIO

from django.utils.translation import gettext

from games.accounts.models import Visitor
from games.catalog import entries
from games.catalog.models import Lesson
from games.experiments.models import Run
from games.logs import services as logs
from games.logs import storage
from games.logs.models import Log
from games.machines.dashboard import Span
from games.machines.sources import Source
from server_sim import Scenario
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.machines.as_scenario import scenario_of
from server_sim.machines.history import History
from server_sim.machines.recording import have_rows, write_history
from server_sim.traces import AdviceRequest, Setup, read_log, usage_of
from server_sim.traces.readers.samples import MIN_CORES_USED
from server_sim.traces.usage import DAY

# A log with more rows is made of longer steps.
MOST_ROWS, BYTES_A_ROW = 1_000_000, 100
DAYS_COMPARED = 28


def scenario_for(source: Source, span: Span) -> Scenario:
    start, end = span.ends(source.now)
    history, _step = source.history(start, end)
    scenario = scenario_of(history, list(source.names.values()), start, end, gettext)
    if scenario is None:
        raise _nobody_computed()
    return scenario


def log_of(owner: Visitor, source: Source, span: Span) -> Log:
    return _stored(owner, source, _history_of_span(owner, source, span))


def best_rule(owner: Visitor, source: Source, span: Span) -> Run:
    history = _history_of_span(owner, source, span)
    question = AdviceRequest(model="sharing", now=_setup(history))
    return logs.start_replay(owner, _stored(owner, source, history), question)


def lesson_of(owner: Visitor, source: Source, span: Span) -> Lesson:
    entries.check_may_own(Lesson, owner)
    log = read_log(_recording(source, _history_of_span(owner, source, span)))
    server = log.account.cores, log.account.memory_gb
    return logs.lesson_of_usage(owner, source.name, usage_of(log), *server)


def did_it_work(owner: Visitor, source: Source, day: date) -> Run:
    """It compares up to four weeks on each side, and stops at any other change."""
    changes = {source.start_of(each.day): each.rule for each in source.changes()}
    if (rule := changes.get(at := source.start_of(day))) is None:
        raise RefusedError("no_change", _("That day is no longer marked."))
    start = max([at - DAYS_COMPARED * DAY, *(time for time in changes if time < at)])
    end = min([at + DAYS_COMPARED * DAY, source.now, *(time for time in changes if time > at)])
    history = _history(owner, source, start, max(end, at))
    before = history.between(start, at)
    if not _anyone_computed(before):
        cause = _(
            "There is nothing to compare with, since no sample from before that day has anyone "
            "computing. The monitor has to run for some days before a rule is applied."
        )
        raise RefusedError("too_early", cause)
    if not _anyone_computed(history.between(at, end)):
        cause = _("It is too early to tell, since no sample from that day on has anyone computing.")
        raise RefusedError("too_early", cause)
    # Whoever says that they brought fair share in did not have it before.
    now = Setup(fair_share=False) if rule.name == "per_user" else _setup(before)
    cores = round(float(before.frames["cores"][-1]))
    question = AdviceRequest(model="sharing", cores=cores, own_rule=rule, now=now)
    return logs.start_follow_up(owner, _stored(owner, source, history), question, day, None)


def _history(owner: Visitor, source: Source, start: float, end: float) -> History:
    """All in steps of one length, since the length of its samples changes a replay."""
    whole, step = source.history(start, end)
    history = whole = whole.between(start, end)
    if step:
        history = whole.thinned(step)
    most = min(MOST_ROWS, storage.largest_upload(owner) // BYTES_A_ROW)
    while have_rows(history).sum() > most:
        step = max(2 * step, 60)
        history = whole.thinned(step)
    return history


def _history_of_span(owner: Visitor, source: Source, span: Span) -> History:
    history = _history(owner, source, *span.ends(source.now))
    if not _anyone_computed(history):
        raise _nobody_computed()
    return history


def _anyone_computed(history: History) -> bool:
    return bool((history.entries["cores"] > MIN_CORES_USED).any())


def _setup(history: History) -> Setup:
    return Setup(fair_share=bool(history.frames["has_fair_share"][-1] > 0.5))


def _recording(source: Source, history: History) -> BytesIO:
    write_history(text := StringIO(), history, list(source.names.values()), source.zone)
    return BytesIO(text.getvalue().encode())


def _stored(owner: Visitor, source: Source, history: History) -> Log:
    ends = history.frames["start"].min(), history.frames["end"].max()
    first, last = (datetime.fromtimestamp(each, source.zone) for each in ends)
    until = f"{first:%H:%M}–{last:%H:%M}" if first.date() == last.date() else f"– {last:%Y-%m-%d}"
    # A log's name is taken to be a file's, and so is cut at a slash.
    name = f"{source.name[:50].replace('/', ' ')}, {first:%Y-%m-%d} {until}"
    return storage.store(owner, name, _recording(source, history))


def _nobody_computed() -> RefusedError:
    return RefusedError("empty", _("No sample in this span has anyone computing. Pick another."))
