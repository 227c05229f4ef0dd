"""Knowing a browser again, with or without an account."""

import secrets

from django.contrib.sessions.backends.base import SessionBase
from django.http import HttpRequest

from games.accounts.models import Visitor

_KEY = "visitor"


def visitor_in(session: SessionBase, user_id: int | None) -> Visitor:
    return Visitor(session.get(_KEY, ""), user_id)


def visitor_of(request: HttpRequest) -> Visitor:
    """For reading. A browser that we have not met gets an empty token, which owns nothing."""
    return visitor_in(request.session, request.user.pk)


def remembered_visitor(request: HttpRequest) -> Visitor:
    request.session.setdefault(_KEY, secrets.token_urlsafe(24))
    return visitor_of(request)
