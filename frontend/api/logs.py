from datetime import date, datetime
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext
from ninja import File, Router, Status, UploadedFile
from pydantic import BaseModel

from frontend.api.auth import Request
from frontend.api.catalog import EntryOut, entry_out
from frontend.api.runs import RunOut, run_out
from frontend.slow_requests import UPLOADS, run_in_pool
from games.experiments import runs
from games.experiments.models import Run
from games.logs import services, storage
from games.logs.models import Log
from games.logs.run_kinds.survey import Column, Survey
from server_sim.traces import AdviceRequest, ReadOptions, Usage

router = Router(tags=["logs"])


class LogEntry(BaseModel):
    id: UUID
    name: str
    created_at: datetime
    page: str


class LogOut(LogEntry):
    """Once `status` is `done`, there is either a `problem` or the count of jobs and the `usage`."""

    reading: ReadOptions
    status: Run.Status
    problem: str | None
    columns: list[Column]
    jobs_in_file: int | None = None
    jobs_used: int | None = None
    skipped: dict[str, int] = {}
    other_rows: dict[str, int] = {}
    notes: list[str] = []
    cores: int | None = None
    usage: Usage | None


class ChangeIn(BaseModel):
    """The question's `own_rule` is the change. Give its first day, or a log from after it."""

    question: AdviceRequest
    changed_on: date | None = None
    other_log: UUID | None = None


@router.get("/logs", response=list[LogEntry], summary="List your job logs")
def list_logs(request: Request) -> list[LogEntry]:
    return [log_entry(log) for log in Log.of_jobs(request.auth)]


@router.post("/logs", response={201: LogOut}, summary="Upload a job log")
def upload_log(request: Request, file: File[UploadedFile]) -> Status[LogOut]:
    return Status(201, _out(storage.store(request.auth, file.name or "", file)))


@router.get("/logs/{id}", response=LogOut, summary="See what was understood of it")
def read_log(request: Request, id: UUID) -> LogOut:
    return _out(_own(request, id))


@router.put("/logs/{id}/reading", response=LogOut, summary="Say how it is to be read")
def set_reading(request: Request, id: UUID, reading: ReadOptions) -> LogOut:
    services.survey_of(log := _own(request, id), reading)
    return _out(log)


@router.delete("/logs/{id}", response={204: None}, summary="Delete it")
def delete_log(request: Request, id: UUID) -> Status[None]:
    storage.delete(_own(request, id))
    return Status(204, None)


@router.post("/logs/{id}/replays", response={202: RunOut}, summary="Replay it under each policy")
def start_replay(request: Request, id: UUID, question: AdviceRequest) -> Status[RunOut]:
    return Status(
        202, run_out(request, services.start_replay(request.auth, _own(request, id), question))
    )


@router.post("/logs/{id}/follow-ups", response={202: RunOut}, summary="See if a change worked")
def start_follow_up(request: Request, id: UUID, change: ChangeIn) -> Status[RunOut]:
    log, other = _own(request, id), _own(request, change.other_log) if change.other_log else None
    run = services.start_follow_up(request.auth, log, change.question, change.changed_on, other)
    return Status(202, run_out(request, run))


@router.post("/logs/{id}/lesson", response={201: EntryOut}, summary="Make a lesson of it")
def make_lesson(request: Request, id: UUID, question: AdviceRequest) -> Status[EntryOut]:
    """Of the question, only the cores, the memory and the count of heavy users are used."""
    lesson = run_in_pool(UPLOADS, services.lesson_of_log, request.auth, _own(request, id), question)
    return Status(201, entry_out(lesson))


def _own(request: Request, id: UUID) -> Log:
    return get_object_or_404(Log.open_to(request.auth), uid=id)


def log_entry(log: Log) -> LogEntry:
    page = reverse("log", args=[log.uid])
    return LogEntry(id=log.uid, name=log.name, created_at=log.created_at, page=page)


def _out(log: Log) -> LogOut:
    run = services.survey_of(log)
    survey: Survey = runs.result_of(run) if run.is_complete else Survey()
    counts = {}
    if account := survey.account:
        counts = account.model_dump(include={"jobs_in_file", "jobs_used", "cores"})
        counts["notes"] = [note.render(gettext) for note in account.notes]
        for key in ("skipped", "other_rows"):
            counts[key] = {
                each.reason.render(gettext): each.count for each in getattr(account, key)
            }
    return LogOut(
        **log_entry(log).model_dump(),
        **counts,
        reading=log.reading,
        status=run.status,
        problem=survey.problem.render(gettext) if survey.problem else run.error or None,
        columns=survey.columns,
        usage=survey.usage,
    )
