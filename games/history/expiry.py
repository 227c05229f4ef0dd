"""What a browser with no account made is kept for a while, or until a teacher signs in there."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import ProtectedError
from django.utils import timezone

from games.accounts.allowance import ANONYMOUS
from games.accounts.models import Invitation, Owned, Visitor
from games.catalog.entries import PARTS
from games.classroom.models import Room
from games.erasing import erase_old_pages
from games.experiments.models import Run
from games.logs.models import Log

# Of each kind in one call, so that no class waits long for the database.
MOST_AT_ONCE = 100

_KINDS: list[type[Owned]] = [Room, Run, Log, *PARTS.values()]


def expire() -> None:
    now = timezone.now()
    made_before = now - timedelta(days=settings.KEEP_VISITORS_DAYS)
    for model in _KINDS:
        old = model._default_manager.filter(ANONYMOUS, created_at__lt=made_before)
        for row in old.order_by("?")[:MOST_AT_ONCE]:
            with suppress(ProtectedError):
                row.delete()
    Session.objects.filter(expire_date__lt=now).delete()
    Invitation.objects.filter(expires_at__lt=now).delete()
    erase_old_pages()


@transaction.atomic
def adopt(visitor: Visitor) -> None:
    for model in _KINDS:
        own = model._default_manager.filter(ANONYMOUS, visitor=visitor.token)
        own.update(owner=visitor.user_id, visitor="")
