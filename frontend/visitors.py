"""Knowing a browser again, with or without an account."""

import secrets
from ipaddress import IPv6Address, IPv6Network

from django.contrib.sessions.backends.base import SessionBase
from django.http import HttpRequest

from games.accounts.models import Visitor

_KEY = "visitor"


def visitor_in(session: SessionBase, user_id: int | None, address: str = "") -> Visitor:
    return Visitor(session.get(_KEY, ""), user_id, address)


def address_of(request: HttpRequest) -> str:
    """One computer may have a whole IPv6 network, so that counts as one address."""
    given: str = request.META.get("REMOTE_ADDR", "")
    try:
        address = IPv6Address(given)
    except ValueError:
        return given
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))


def visitor_of(request: HttpRequest) -> Visitor:
    """For reading. A browser that we have not met gets an empty token, which owns nothing."""
    return visitor_in(request.session, request.user.pk, address_of(request))


def remembered_visitor(request: HttpRequest) -> Visitor:
    request.session.setdefault(_KEY, secrets.token_urlsafe(24))
    return visitor_of(request)
