"""Submitting, reading and cancelling runs: the web process's side."""

import json
import logging
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import timedelta
from itertools import count
from statistics import fmean
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import get_language
from kombu.exceptions import OperationalError as BrokerError
from pydantic import BaseModel, ValidationError

from games.accounts.models import Visitor
from games.accounts.quotas import ANONYMOUS, check_quota
from games.celery import app
from games.core import plugins
from games.experiments import workers
from games.experiments.models import Document, Run, without_number
from games.experiments.run_kinds import kind_named
from games.experiments.run_kinds.base import Parameters, RunKind
from games.labels.models import as_keywords, names_in
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase as _
from server_sim.schema.messages import problems_in

TASK_NAME = "games.execute_run"
MAX_UNFINISHED = 20
MAX_UNFINISHED_ANONYMOUS = 500
MAX_ANONYMOUS_ON_THE_SHORT_QUEUE = 5
FAILURE_STANDS_FOR = timedelta(seconds=60)

logger = logging.getLogger(__name__)


@transaction.atomic
def submit(
    owner: Visitor,
    kind: RunKind[Parameters, Any],
    parameters: Parameters,
    title: str = "",
    keywords: Iterable[str] = (),
) -> Run:
    """`keywords` are further names that the run is to be found by."""
    if Run.objects.filter(owner.owns(), status__in=Run.UNFINISHED).count() >= MAX_UNFINISHED:
        cause = _("You have %(most)s runs under way. Wait, or cancel one.", most=MAX_UNFINISHED)
        raise RefusedError("too_many", cause)
    kind.check_owner(owner, parameters)
    is_anonymous = owner.token and not owner.user_id
    ahead = Run.objects.filter(ANONYMOUS, status__in=Run.UNFINISHED).count() if is_anonymous else 0
    if ahead >= MAX_UNFINISHED_ANONYMOUS:
        raise RefusedError("busy", _("Too many runs are waiting. Try again soon, or sign in."))
    run = new_run(owner, kind, parameters, title, keywords)
    if ahead >= MAX_ANONYMOUS_ON_THE_SHORT_QUEUE:
        change(Run.objects.filter(pk=run.pk), queue="long")
        run.queue = "long"
    if kind.split and (parts_wanted := kind.split.count(parameters)) > 1:
        parts = (
            Run(whole=run, part=n, kind=kind.name, queue=run.queue) for n in range(parts_wanted)
        )
        for part in Run.objects.bulk_create(parts):
            enqueue(part)
        # All that is left for the whole is to join its parts.
        change(Run.objects.filter(pk=run.pk), queue="short")
    else:
        enqueue(run)
    return run


def new_run(
    owner: Visitor,
    kind: RunKind[Parameters, Any],
    parameters: Parameters,
    title: str,
    keywords: Iterable[str] = (),
) -> Run:
    check_quota(Run, owner)
    description = kind.describe(parameters)
    if kind.is_listed:
        keywords = [*keywords, *names_in(parameters.to_json())]
        # A script looks for the title that it gave, so that one is never numbered.
        if owner.token or not title:
            title = _unused_title(owner, title or Truncator(description).chars(80)[:80])
    run = Run.objects.create(
        **owner.as_owner(),
        title=title or description[:80],
        summary=Truncator(" · ".join([description, *kind.details(parameters)])).chars(200)[:200],
        keywords=as_keywords(keywords),
        kind=kind.name,
        queue=kind.queue(parameters),
        seed=kind.seed(parameters),
        code_version=plugins.code_version(),
        language=get_language() or settings.LANGUAGE_CODE,
    )
    run.documents.create(part=Document.Part.PARAMETERS, content=parameters.model_dump_json())
    return run


def _unused_title(owner: Visitor, title: str) -> str:
    """With a number after it, if one of the owner's runs has it already."""
    own = Run.objects.filter(owner.owns())
    if not own.filter(title=title).exists():
        return title
    stem = without_number(title)[:72]
    taken = set(own.filter(title__startswith=stem).values_list("title", flat=True))
    return next(each for number in count(2) if (each := f"{stem} ({number})") not in taken)


@transaction.atomic
def repeat(owner: Visitor, earlier: Run) -> Run:
    run = submit(owner, kind_named(earlier.kind), parameters_of(earlier), earlier.title)
    run.title, run.tags, run.keywords = earlier.title, earlier.tags, earlier.keywords
    run.expected_digest = earlier.digest
    run.save(update_fields=["title", "tags", "keywords", "expected_digest", "search_text"])
    return run


def conclude(run: Run, parameters: Any, result: Any) -> None:
    """The history then shows what a run found, and finds it by that."""
    if run.whole_id or not (in_words := kind_named(run.kind).conclude):
        return
    with transaction.atomic():
        # Its labels, which are searched too, may have changed while it ran.
        if latest := Run.objects.select_for_update(no_key=True).filter(pk=run.pk).first():
            latest.summary = in_words(parameters, result)[:200]
            latest.save(update_fields=["summary", "search_text"])


def up_to_date(latest: Run | None, kind: RunKind[Parameters, Any], parameters: Parameters) -> Run:
    """For a run that a lesson or a room keeps for itself. Whoever calls holds that row's lock."""
    if latest is None:
        return submit(Visitor(""), kind, parameters)
    is_stale = latest.code_version != plugins.code_version() or (
        document(latest, Document.Part.PARAMETERS) != parameters.model_dump_json()
    )
    if not (is_stale or latest.is_complete) and latest.finished_at:
        is_stale = timezone.now() - latest.finished_at > FAILURE_STANDS_FOR
    if not is_stale:
        return latest
    latest.delete()
    return submit(Visitor(""), kind, parameters)


@transaction.atomic
def cancel(run_id: int) -> None:
    unfinished = Run.objects.filter(pk=run_id, status__in=Run.UNFINISHED)
    if change(unfinished, status=Run.Status.CANCELLED, finished_at=timezone.now()):
        Run.objects.filter(whole=run_id).delete()


def ready() -> QuerySet[Run]:
    """The runs that wait for no part of their own."""
    not_done = Run.objects.filter(whole=OuterRef("pk")).exclude(status=Run.Status.DONE)
    return Run.objects.filter(~Exists(not_done))


def update_whole(part: Run) -> None:
    """After a part has changed: sum the progress, and fail or join the whole when it is time."""
    if part.whole_id is None:
        return
    with transaction.atomic():
        row = Run.objects.filter(pk=part.whole_id, status__in=Run.UNFINISHED)
        if (whole := row.select_for_update(no_key=True).first()) is None:
            return
        parts, now = list(whole.parts.all()), timezone.now()
        if failed := next((each for each in parts if each.status == Run.Status.FAILED), None):
            change(row, status=Run.Status.FAILED, error=failed.error, finished_at=now)
            whole.parts.all().delete()
        elif all(each.is_complete for each in parts):
            change(row, status=Run.Status.QUEUED, progress=1, heartbeat_at=now)
            enqueue(whole)
        else:
            progress = fmean(each.progress for each in parts)
            change(row, status=Run.Status.RUNNING, progress=progress, heartbeat_at=now)


def change(runs: QuerySet[Run], **fields: object) -> bool:
    return bool(runs.update(revision=F("revision") + 1, **fields))


def revisions(run_ids: Collection[int]) -> dict[int, int]:
    return dict(Run.objects.filter(pk__in=run_ids).values_list("pk", "revision"))


def snapshot(run_id: int) -> dict[str, Any]:
    run = Run.objects.get(pk=run_id)
    return {
        "type": "run",
        "revision": run.revision,
        "status": run.status,
        "progress": run.progress,
        "error": run.error,
        "parts": dict(Counter(run.parts.values_list("status", flat=True))),
        "is_identical": run.is_identical,
        "display": _display_of(run),
    }


def _display_of(run: Run) -> Any:
    stored = json.loads(document(run, Document.Part.DISPLAY) or "null")
    kind = kind_named(run.kind)
    if stored and kind.display and stored.get("version", 1) < kind.display_version:
        return kind.display(parameters_of(run), result_of(run)).model_dump(mode="json")
    return stored


def document(run: Run, part: Document.Part) -> str:
    return run.documents.filter(part=part).values_list("content", flat=True).first() or ""


def check_has_result(run: Run) -> None:
    if not run.is_complete:
        raise RefusedError("unfinished", _("This run has no result."))


def parameters_of(run: Run) -> Any:
    return _read(kind_named(run.kind).parameters, document(run, Document.Part.PARAMETERS))


def result_of(run: Run) -> Any:
    kind = kind_named(run.kind)
    schema = kind.split.result if kind.split and run.whole_id else kind.result
    return _read(schema, document(run, Document.Part.RESULT))


def result_for_others(run: Run) -> Any:
    """As a read-only link gives it."""
    without_names = kind_named(run.kind).for_others
    return without_names(result_of(run)) if without_names else result_of(run)


def _read(schema: type[BaseModel], stored: str) -> Any:
    """It may name a policy whose plugin is not loaded."""
    try:
        return schema.model_validate_json(stored)
    except ValidationError as error:
        raise InputError(problems_in(error)) from None


def enqueue(run: Run) -> None:
    """If no worker is free for a class's run, it also goes to the short queue.

    Whichever worker is free first then claims it.
    """

    def send() -> None:
        has_to_wait = (
            run.queue == "class" and workers.count_wanted("class") > workers.alive()["class"]
        )
        try:
            for queue in ("class", "short") if has_to_wait else (run.queue,):
                app.send_task(TASK_NAME, args=[run.pk], queue=queue, ignore_result=True)
        except BrokerError as error:
            logger.warning("The broker does not answer, so a run is sent later: %s", error)

    # If this fails, the run stays queued, and `rescue` finds it.
    transaction.on_commit(send, robust=True)
