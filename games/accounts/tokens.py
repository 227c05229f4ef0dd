"""Tokens with which scripts use the API."""

import secrets

from games.accounts.models import ApiToken, Visitor, digest_of


def create(user_id: int, name: str) -> str:
    """The token itself is returned once, and not kept."""
    token = f"sc_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user_id=user_id, name=name, digest=digest_of(token))
    return token


def visitor_with(token: str) -> Visitor | None:
    found = ApiToken.objects.filter(digest=digest_of(token), user__is_active=True).first()
    return Visitor("", found.user_id) if found else None
