"""The one-time link that creates the first teacher."""

import secrets

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from games.accounts.models import Invitation, digest_of
from server_sim.errors import RefusedError
from server_sim.text import phrase as _


@transaction.atomic
def invite_first_teacher() -> str | None:
    """A new token, which replaces any earlier one; None once there is a teacher."""
    Invitation.objects.all().delete()
    if User.objects.exists():
        return None
    token = secrets.token_urlsafe(24)
    Invitation.objects.create(digest=digest_of(token))
    return token


def is_open(token: str) -> bool:
    return _invitations(token).exists()


@transaction.atomic
def accept(token: str, teacher: User) -> None:
    used, _by_model = _invitations(token).delete()
    if not used:
        raise RefusedError("used", _("This link has already been used."))
    teacher.is_staff = teacher.is_superuser = True
    teacher.save()


def _invitations(token: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(digest=digest_of(token))
