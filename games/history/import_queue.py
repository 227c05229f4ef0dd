"""Handing an uploaded export to a worker, and finding out what came of it."""

from typing import IO

from django.db import transaction
from django.db.models import QuerySet

from games.accounts.models import Visitor
from games.accounts.quotas import ANONYMOUS
from games.experiments import runs
from games.experiments.models import Run
from games.history import import_export, import_run
from games.labels.models import HistoryItem
from games.logs import storage
from games.logs.models import AN_EXPORT, Log
from server_sim.errors import InputError, Problem, RefusedError
from server_sim.i18n import phrase as _
from server_sim.i18n import wording
from server_sim.io.documents import check_file_size

MAX_UNFINISHED = 3


def uploads_of(owner: Visitor) -> QuerySet[Log]:
    return Log.objects.filter(owner.owns(), lab=AN_EXPORT, survey__isnull=False)


def start(owner: Visitor, name: str, file: IO[bytes]) -> Log:
    check_file_size(file.seek(0, 2), import_export.largest_import(owner))
    if uploads_of(owner).filter(survey__status__in=Run.UNFINISHED).count() >= MAX_UNFINISHED:
        cause = _(
            "You have %(most)s imports under way. Wait until one is done.", most=MAX_UNFINISHED
        )
        raise RefusedError("too_many", cause)
    upload = storage.store(owner, name, file, AN_EXPORT)
    # An import's run has no owner, so the limit on visitors' runs does not see it.
    ahead = Log.objects.filter(ANONYMOUS, lab=AN_EXPORT, survey__status__in=Run.UNFINISHED).count()
    must_wait = not owner.user_id and ahead >= runs.MAX_ANONYMOUS_ON_THE_SHORT_QUEUE
    asked = import_run.ImportParameters(file=upload.uid, queue="long" if must_wait else "short")
    with transaction.atomic():
        upload.survey = runs.submit(Visitor(""), import_run.KIND, asked)
        upload.save(update_fields=["survey"])
    return upload


def outcome(upload: Log) -> HistoryItem | None:
    """None while it is under way. Raises what stopped it, if anything did."""
    run = Run.objects.get(pk=upload.survey_id or 0)
    if run.status in Run.UNFINISHED:
        return None
    if item := import_run.made_from(upload.uid):
        return item
    if not run.is_complete:
        raise RefusedError("failed", wording(run.error))
    result: import_run.ImportResult = runs.result_of(run)
    if result.problems:
        raise InputError([Problem(*each) for each in result.problems])
    raise RefusedError(*result.refusal or ("gone", _("What was imported has been deleted since.")))
