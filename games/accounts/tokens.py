"""Tokens with which scripts use the API."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from games.accounts.models import ApiToken, Visitor, digest_of

_BORROWED = "(A rehearsal that is under way)"


def create(user_id: int, name: str) -> str:
    """The token itself is returned once, and not kept."""
    token = f"sc_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user_id=user_id, name=name, digest=digest_of(token))
    return token


@contextmanager
def borrowed(user_id: int) -> Iterator[str]:
    """For a worker that acts for a teacher. One that a dead worker left is removed too."""
    try:
        yield create(user_id, _BORROWED)
    finally:
        ApiToken.objects.filter(user=user_id, name=_BORROWED).delete()


def visitor_with(token: str) -> Visitor | None:
    found = ApiToken.objects.filter(digest=digest_of(token), user__is_active=True).first()
    return Visitor("", found.user_id) if found else None
