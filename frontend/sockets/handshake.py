"""Who opens a socket, and from which page."""

from typing import Any

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, parse_cookie
from django.http.request import split_domain_port, validate_host

from frontend.visitors import visitor_in
from games.accounts import tokens
from games.accounts.models import Visitor
from games.accounts.sessions import SessionStore

Scope = dict[str, Any]


def visitor_behind(scope: Scope) -> Visitor:
    """Runs on a database thread. A script shows its token, as it does to the API."""
    headers = _headers(scope)
    scheme, _space, token = headers.get(b"authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return tokens.visitor_with(token) or Visitor("")
    request = HttpRequest()
    key = parse_cookie(headers.get(b"cookie", "")).get(settings.SESSION_COOKIE_NAME, "")
    request.session = SessionStore(key)
    return visitor_in(request.session, auth.get_user(request).pk)


def is_from_our_page(scope: Scope) -> bool:
    """Ports count too: cookies are shared with every other app on this host."""
    headers = _headers(scope)
    origin, host = headers.get(b"origin"), headers.get(b"host", "")
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        return False
    # Every browser names the origin, so a client that does not is no page of another site.
    if origin is None or origin in settings.CSRF_TRUSTED_ORIGINS:
        return True
    return origin.partition("://")[2] == host


def _headers(scope: Scope) -> dict[bytes, str]:
    return {name: value.decode("latin-1") for name, value in scope["headers"]}
