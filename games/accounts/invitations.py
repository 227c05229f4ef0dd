"""One-time links that create a teacher's account, or give one a new password."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from games.accounts.models import ApiToken, Invitation, digest_of
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _

INVITATION_LASTS = timedelta(days=7)
RESET_LASTS = timedelta(days=1)


@transaction.atomic
def invite_first_teacher() -> str | None:
    """A new token, which replaces any earlier one; None once there is a teacher."""
    Invitation.objects.filter(expires_at=None).delete()
    return None if User.objects.exists() else _new()


def invite(label: str, *, is_administrator: bool) -> str:
    expires_at = timezone.now() + INVITATION_LASTS
    return _new(label=label, makes_administrator=is_administrator, expires_at=expires_at)


@transaction.atomic
def reset_password(teacher: User) -> str:
    """The old password holds until the link is used."""
    Invitation.objects.filter(user=teacher).delete()
    return _new(user=teacher, label=teacher.username[:80], expires_at=timezone.now() + RESET_LASTS)


def still_open() -> QuerySet[Invitation]:
    in_time = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
    return Invitation.objects.filter(in_time).exclude(user__is_active=False).order_by("pk")


def find(token: str) -> Invitation | None:
    return still_open().filter(digest=digest_of(token)).first()


@transaction.atomic
def accept(invitation: Invitation, teacher: User) -> None:
    used, _by_model = Invitation.objects.filter(pk=invitation.pk).delete()
    if not used:
        raise RefusedError("used", _("This link has already been used."))
    if invitation.user:
        # Whoever had the old password may have made some.
        ApiToken.objects.filter(user=teacher).delete()
    else:
        teacher.is_staff = teacher.is_superuser = invitation.makes_administrator
    teacher.save()


def _new(**fields: object) -> str:
    token = secrets.token_urlsafe(24)
    Invitation.objects.create(digest=digest_of(token), **fields)
    return token
