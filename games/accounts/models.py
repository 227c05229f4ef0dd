import hashlib
import secrets
import uuid
from dataclasses import dataclass
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


@dataclass(frozen=True)
class Visitor:
    """A browser, known by a random token in its session, and the teacher signed in there."""

    token: str
    user_id: int | None = None
    address: str = ""

    def owns(self) -> models.Q:
        anonymously = models.Q(owner=None, visitor=self.token) & ~models.Q(visitor="")
        return anonymously | models.Q(owner_id=self.user_id) if self.user_id else anonymously

    def as_owner(self) -> dict[str, Any]:
        return {"owner_id": self.user_id} if self.user_id else {"visitor": self.token}


class Owned(models.Model):
    """Private to a teacher or, without one, to the browser that made it."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, verbose_name=_("owner")
    )
    visitor = models.CharField(max_length=64, blank=True, db_index=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    # Whoever has this can read the row. Empty: nobody else can.
    share_token = models.CharField(max_length=40, blank=True, db_index=True, editable=False)

    class Meta:
        abstract = True

    @classmethod
    def open_to(cls, visitor: Visitor) -> "models.QuerySet[Self]":
        return cls._default_manager.filter(visitor.owns())

    def is_owned_by(self, visitor: Visitor) -> bool:
        return self.owner_id == visitor.user_id if self.owner_id else self.visitor == visitor.token

    def set_shared(self, is_shared: bool) -> None:
        """A link that was withdrawn never works again."""
        self.share_token = (self.share_token or secrets.token_urlsafe(18)) if is_shared else ""
        self.save(update_fields=["share_token"])


class Invitation(models.Model):
    """A link that creates one account or, with `user`, sets a new password.

    Only a digest is kept, so a backup holds no live link. The first teacher's has no `expires_at`.
    """

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "+", null=True)
    label = models.CharField(max_length=80, blank=True)
    makes_administrator = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.digest[:8]


class ApiToken(models.Model):
    """Lets a script act as its user. Only a digest is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "api_tokens")
    name = models.CharField(_("name"), max_length=80)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
