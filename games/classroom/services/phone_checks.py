"""Finding out before class whether a phone gets through."""

import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from games.classroom.codes import LETTERS
from games.classroom.models import Probe

LASTS = timedelta(hours=1)
TOKEN_LENGTH = 6


def begin(teacher_id: int) -> Probe:
    """A teacher has one check at a time."""
    token = "".join(secrets.choice(LETTERS) for _letter in range(TOKEN_LENGTH))
    fresh = {
        "created_at": timezone.now(),
        "address": "",
        "keeps_cookies": None,
        "has_socket": False,
    }
    return Probe.objects.update_or_create(owner_id=teacher_id, defaults={"token": token, **fresh})[
        0
    ]


def open_with(token: str) -> QuerySet[Probe]:
    return Probe.objects.filter(token=token.upper(), created_at__gt=timezone.now() - LASTS)
