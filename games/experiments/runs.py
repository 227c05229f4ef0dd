"""Submitting, reading, cancelling and rescuing runs: the web process's side."""

import json
from collections.abc import Collection
from datetime import timedelta
from importlib.metadata import version
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from games.accounts.models import Visitor
from games.celery import app
from games.experiments.kinds import kind_named
from games.experiments.kinds.base import Parameters, RunKind
from games.experiments.models import Document, Run
from games.tidy import TidyTable
from server_sim.errors import RefusedError
from server_sim.text import phrase as _

TASK_NAME = "games.execute_run"
MOST_UNFINISHED = 20
MOST_ATTEMPTS = 3
WORKER_LOST_AFTER = timedelta(seconds=15)
MESSAGE_LOST_AFTER = timedelta(seconds=60)


@transaction.atomic
def submit(
    owner: Visitor, kind: RunKind[Parameters, Any], parameters: Parameters, title: str
) -> Run:
    if Run.objects.filter(owner.owns(), status__in=Run.UNFINISHED).count() >= MOST_UNFINISHED:
        cause = _("You have %(most)s runs under way. Wait, or cancel one.", most=MOST_UNFINISHED)
        raise RefusedError("too_many", cause)
    run = Run.objects.create(
        **owner.as_owner(),
        title=title,
        kind=kind.name,
        queue=kind.queue(parameters),
        code_version=version("server-sim"),
    )
    run.documents.create(part=Document.Part.PARAMETERS, content=parameters.model_dump_json())
    _enqueue(run)
    return run


def cancel(run_id: int) -> None:
    unfinished = Run.objects.filter(pk=run_id, status__in=Run.UNFINISHED)
    change(unfinished, status=Run.Status.CANCELLED, finished_at=timezone.now())


def rescue(*, after_restart: bool = False) -> None:
    """Queue again what a dead worker or a lost message left behind. No broker does it for us."""
    now = timezone.now()
    for run in Run.objects.filter(status__in=Run.UNFINISHED):
        running = run.status == Run.Status.RUNNING
        patience = WORKER_LOST_AFTER if running else MESSAGE_LOST_AFTER
        if not after_restart and now - run.heartbeat_at < patience:
            continue
        unchanged = Run.objects.filter(pk=run.pk, status=run.status, heartbeat_at=run.heartbeat_at)
        if running and run.attempt >= MOST_ATTEMPTS:
            error = gettext_noop("The worker stopped each time it tried this run.")
            change(unchanged, status=Run.Status.FAILED, error=error, finished_at=now)
        elif change(unchanged, status=Run.Status.QUEUED, progress=0, heartbeat_at=now):
            _enqueue(run)


def change(runs: QuerySet[Run], **fields: object) -> bool:
    return bool(runs.update(revision=F("revision") + 1, **fields))


def revisions(run_ids: Collection[int]) -> dict[int, int]:
    return dict(Run.objects.filter(pk__in=run_ids).values_list("pk", "revision"))


def snapshot(run_id: int) -> dict[str, Any]:
    run = Run.objects.get(pk=run_id)
    display = document(run, Document.Part.DISPLAY)
    return {
        "type": "run",
        "revision": run.revision,
        "status": run.status,
        "progress": run.progress,
        "error": run.error,
        "display": json.loads(display) if display else None,
    }


def document(run: Run, part: Document.Part) -> str:
    return run.documents.filter(part=part).values_list("content", flat=True).first() or ""


def table(run: Run, name: str) -> TidyTable | None:
    kind = kind_named(run.kind)
    if run.status != Run.Status.DONE or name not in kind.tables:
        return None
    parameters = kind.parameters.model_validate_json(document(run, Document.Part.PARAMETERS))
    result = kind.result.model_validate_json(document(run, Document.Part.RESULT))
    return kind.tables[name](parameters, result)


def _enqueue(run: Run) -> None:
    def send() -> None:
        app.send_task(TASK_NAME, args=[run.pk], queue=run.queue, ignore_result=True)

    # If the broker is down, the run stays queued and `rescue` sends it later.
    transaction.on_commit(send, robust=True)
