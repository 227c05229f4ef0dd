"""What can be done with a log: reading it, asking for advice, and making a lesson of it."""

from dataclasses import replace
from datetime import date

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from games.accounts.models import Visitor
from games.catalog import entries
from games.catalog.models import Lesson
from games.experiments import runs
from games.experiments.models import Document, Run
from games.logs import storage
from games.logs.models import Log
from games.logs.run_kinds import follow_up, replay, survey
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase as _
from server_sim.traces import AdviceRequest, ReadOptions, Usage, usage_of
from server_sim.traces.lesson import lesson_from

# The runs that replay a log.
KINDS = (replay.KIND.name, follow_up.KIND.name)


@transaction.atomic
def survey_of(log: Log, reading: ReadOptions | None = None) -> Run:
    """Started anew when the log is to be read in another way."""
    row = Log.objects.select_for_update(no_key=True).get(pk=log.pk)
    log.reading = reading.to_json() if reading else row.reading
    source = survey.SurveyParameters(
        log=row.uid, reading=log.reading, is_quick=row.is_quick_to_read
    )
    run = runs.up_to_date(row.survey, survey.KIND, source)
    if run.pk != row.survey_id or reading:
        Log.objects.filter(pk=row.pk).update(survey=run, reading=log.reading)
    return run


def findings_of(log: Log) -> survey.Survey | None:
    run = survey_of(log)
    return runs.result_of(run) if run.is_complete else None


def start_replay(owner: Visitor, log: Log, question: AdviceRequest) -> Run:
    asked = replay.ReplayParameters(
        log=log.uid, name=log.name, reading=log.reading, question=question
    )
    return runs.submit(owner, replay.KIND, asked)


def start_follow_up(
    owner: Visitor, log: Log, question: AdviceRequest, changed_on: date | None, other: Log | None
) -> Run:
    asked = {"log": log.uid, "name": log.name, "reading": log.reading, "question": question}
    if other:
        asked |= {"other_log": other.uid, "other_reading": other.reading}
    parameters = follow_up.FollowUpParameters.parse(asked | {"changed_on": changed_on})
    return runs.submit(owner, follow_up.KIND, parameters)


def replays_of(owner: Visitor, log: Log) -> QuerySet[Run]:
    """With its follow-ups, and the latest first."""
    return (
        Run.open_to(owner)
        .filter(
            kind__in=KINDS,
            documents__part=Document.Part.PARAMETERS,
            documents__content__contains=f'"log":"{log.uid}"',
        )
        .order_by("-created_at")
    )


def lesson_of_log(owner: Visitor, log: Log, question: AdviceRequest) -> Lesson:
    """With a count of heavy users it reads the log again, so call it outside the web process."""
    entries.check_may_own(Lesson, owner)
    if not ((found := findings_of(log)) and found.usage and found.account):
        raise RefusedError("unfinished", _("The log has not been read yet."))
    server = question.cores or found.account.cores, question.memory_gb or found.account.memory_gb
    usage = found.usage
    if question.heavy_count:
        question.check_fits(found.account)
        jobs = storage.read_jobs(log.uid, ReadOptions.parse(log.reading))
        usage = usage_of(replace(jobs, heavy_count=question.heavy_count))
    return lesson_of_usage(owner, log.name, usage, *server)


def lesson_of_replay(owner: Visitor, run: Run) -> Lesson:
    runs.check_has_result(run)
    advice, name = runs.result_of(run), runs.parameters_of(run).name
    return lesson_of_usage(
        owner, name, advice.usage, advice.question.cores, advice.question.memory_gb
    )


def lesson_of_usage(
    owner: Visitor, name: str, usage: Usage, cores: int, memory_gb: float | None
) -> Lesson:
    title = (gettext("Our server: %(name)s") % {"name": name})[:80]
    try:
        lesson = lesson_from(usage, cores, memory_gb, title, gettext)
    except InputError as error:
        cause = _("It cannot be done: %(why)s.", why=error.problems[0].cause)
        raise RefusedError("unfit", cause) from None
    return entries.create(Lesson, owner, title, lesson)
