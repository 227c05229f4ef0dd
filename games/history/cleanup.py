"""The periodic clean-up of expired and half-deleted data.

What a browser with no account has made is kept for a while, or until a teacher signs in there.
"""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import F, ProtectedError
from django.db.models.functions import Coalesce
from django.utils import timezone

from games.accounts.models import Invitation, Owned, Visitor
from games.accounts.quotas import ANONYMOUS
from games.catalog.entries import PARTS
from games.classroom.models import Room
from games.classroom.services.rooms.deleting import delete_room, purge_all
from games.core.wal_checkpoint import truncate_wal
from games.courses.models import Course
from games.courses.services import privacy as courses
from games.experiments.models import Run
from games.logs import storage
from games.logs.models import AN_EXPORT, Log
from games.lti.models import Login

# Of each kind in one call, so that no class waits long for the database.
MAX_AT_ONCE = 100
# How long the page of an import can still tell what came of it.
IMPORTS_REPORT_FOR = timedelta(days=1)
_KINDS: list[type[Owned]] = [Room, Run, Log, *PARTS.values()]


def delete_expired() -> None:
    now = timezone.now()
    made_before = now - timedelta(days=settings.KEEP_VISITORS_DAYS)
    for model in _KINDS:
        here_since = (
            Coalesce("imported_at", "created_at") if model in (Room, Run) else F("created_at")
        )
        aged = model._default_manager.alias(here_since=here_since)
        for row in aged.filter(ANONYMOUS, here_since__lt=made_before).order_by("?")[:MAX_AT_ONCE]:
            _delete(row)
    exports = Log.objects.filter(lab=AN_EXPORT)
    for upload in exports.filter(created_at__lt=now - IMPORTS_REPORT_FOR)[:MAX_AT_ONCE]:
        storage.delete(upload)
    # What a crash left half imported, or half deleted.
    being_imported = exports.filter(survey__status__in=Run.UNFINISHED).values("uid")
    for course in Course.objects.filter(is_hidden=True).exclude(uid__in=being_imported):
        courses.hide_and_purge(course)
    # A worker may be busy with the many rooms of a course.
    if not Course.objects.filter(is_hidden=True).exists():
        purge_all(Room.objects.filter(is_hidden=True).exclude(uid__in=being_imported))
    Login.objects.filter(created_at__lt=now - Login.LIFETIME).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    Invitation.objects.filter(expires_at__lt=now).delete()
    truncate_wal()


def _delete(row: Owned) -> None:
    if isinstance(row, Room):
        delete_room(row.pk)
    elif isinstance(row, Log):
        storage.delete(row)
    else:
        with suppress(ProtectedError):
            row.delete()


@transaction.atomic
def adopt_visitors_items(visitor: Visitor) -> None:
    for model in _KINDS:
        own = model._default_manager.filter(ANONYMOUS, visitor=visitor.token)
        own.update(owner=visitor.user_id, visitor="")
