"""Handing an uploaded export to a worker, and finding out what came of it."""

from typing import IO

from django.db import transaction
from django.db.models import QuerySet

from games.accounts.allowance import ANONYMOUS
from games.accounts.models import Visitor
from games.experiments import runs
from games.experiments.kinds import importing
from games.experiments.models import Run
from games.history import transfer
from games.history.kept import Kept
from games.logs import storage
from games.logs.models import AN_EXPORT, Log
from server_sim.documents import check_file_size
from server_sim.errors import InputError, Problem, RefusedError
from server_sim.text import phrase as _
from server_sim.text import wording

MOST_UNFINISHED = 3


def uploads_of(owner: Visitor) -> QuerySet[Log]:
    return Log.objects.filter(owner.owns(), lab=AN_EXPORT, survey__isnull=False)


def start(owner: Visitor, name: str, file: IO[bytes]) -> Log:
    check_file_size(file.seek(0, 2), transfer.largest_import(owner))
    if uploads_of(owner).filter(survey__status__in=Run.UNFINISHED).count() >= MOST_UNFINISHED:
        cause = _(
            "You have %(most)s imports under way. Wait until one is done.", most=MOST_UNFINISHED
        )
        raise RefusedError("too_many", cause)
    upload = storage.store(owner, name, file, AN_EXPORT)
    # An import's run has no owner, so the limit on visitors' runs does not see it.
    ahead = Log.objects.filter(ANONYMOUS, lab=AN_EXPORT, survey__status__in=Run.UNFINISHED).count()
    must_wait = not owner.user_id and ahead >= runs.MOST_ANONYMOUS_ON_THE_SHORT_QUEUE
    asked = importing.Upload(file=upload.uid, queue="long" if must_wait else "short")
    with transaction.atomic():
        upload.survey = runs.submit(Visitor(""), importing.KIND, asked)
        upload.save(update_fields=["survey"])
    return upload


def outcome(upload: Log) -> Kept | None:
    """None while it is under way. Raises what stopped it, if anything did."""
    run = Run.objects.get(pk=upload.survey_id or 0)
    if run.status in Run.UNFINISHED:
        return None
    if item := importing.made_from(upload.uid):
        return item
    if not run.is_complete:
        raise RefusedError("failed", wording(run.error))
    result: importing.Imported = runs.result_of(run)
    if result.problems:
        raise InputError([Problem(*each) for each in result.problems])
    raise RefusedError(*result.refusal or ("gone", _("What was imported has been deleted since.")))
