"""Knowing a browser again, with or without an account."""

import secrets
from ipaddress import IPv6Address, IPv6Network

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.backends.base import SessionBase
from django.http import HttpRequest
from django.utils.translation import gettext as _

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


def signed_out_message(request: HttpRequest) -> str:
    """For a request from a page that was opened while a teacher was signed in."""
    if is_suspended(request):
        return _("This account has been suspended. Ask an administrator to let you back in.")
    return _(
        "You have been signed out, so nothing was saved. Sign in again in another tab, and then "
        "try again here."
    )


def is_suspended(request: HttpRequest) -> bool:
    """Whether this browser was signed in to an account that has been suspended since."""
    user_id = request.session.get(SESSION_KEY)
    return user_id is not None and User.objects.filter(pk=user_id, is_active=False).exists()
