"""Request logging, security headers, a rate limit on posts, and pages for refusals."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from frontend.responses import notice, reason_for
from frontend.sync_bridge import OUTAGE
from frontend.visitors import visitor_of
from games.accounts.rate_limits import POSTS, PREVIEWS_BY_ADDRESS
from games.core import disk_space
from server_sim.errors import InputError, RefusedError

Handler = Callable[[HttpRequest], HttpResponse]

logger = logging.getLogger(__name__)


def log_requests(get_response: Handler) -> Handler:
    """By route, since an address may hold a token."""

    def handle(request: HttpRequest) -> HttpResponse:
        began_at, response = time.perf_counter(), get_response(request)
        route = request.resolver_match.route if request.resolver_match else None
        if route != "healthz":
            facts = {"method": request.method, "route": route, "status": response.status_code}
            facts["ms"] = round(1000 * (time.perf_counter() - began_at))
            logger.info("%s %s answered %s in %s ms", *facts.values(), extra=facts)
        return response

    return handle


def own_content_only(get_response: Handler) -> Handler:
    """Browsers then refuse anything from another host, and any script in a user's text."""

    def handle(request: HttpRequest) -> HttpResponse:
        # Older Safari does not count sockets as 'self', and Plotly writes inline styles.
        host = request.get_host()
        sockets = "ws: wss:" if host.startswith("[") else f"ws://{host} wss://{host}"
        response = get_response(request)
        # The few pages that a platform shows in a frame hold no session, and may answer it.
        is_framed = getattr(response, "xframe_options_exempt", False)
        forms, ancestors = ("*", "*") if is_framed else ("'self'", "'none'")
        response.headers["Content-Security-Policy"] = (
            f"default-src 'self'; connect-src 'self' {sockets}; img-src 'self' data:; "
            f"style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action {forms}; "
            f"object-src 'none'; frame-ancestors {ancestors}"
        )
        return response

    return handle


def limit_posts(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        if request.method == "POST":
            try:
                visitor = visitor_of(request)
            except OUTAGE as error:
                return _outage(error)
            # Whoever is known is counted alone, so that a flood cannot lock the rest of a hall out.
            rate, who = POSTS, str(visitor.user_id or visitor.token or visitor.address)
            if request.path_info.startswith("/api/v1/previews/"):
                rate, who = PREVIEWS_BY_ADDRESS, visitor.address
            if not rate.spend(who):
                reason = _("Too many requests came from this address. Try again in a minute.")
                return HttpResponse(reason, content_type="text/plain; charset=utf-8", status=429)
        return get_response(request)

    return handle


class ExplainRefusals(MiddlewareMixin):
    """A refusal that a view has no better place for gets a page of its own."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OUTAGE):
            return _outage(error)
        if isinstance(error, InputError):
            return _unreadable(request, error)
        if not isinstance(error, RefusedError):
            return None
        return notice(request, _("That cannot be done now"), reason_for(error), 409)


def _unreadable(request: HttpRequest, error: InputError) -> HttpResponse:
    """Views explain what is wrong with their input, so this is about something stored."""
    logger.warning("Something stored cannot be read: %s", error)
    advice = _("If it was made with a plugin, start the server with that plugin again.")
    text = f"{capfirst(error.problems[0].cause.render(_).rstrip('.'))}. {advice}"
    is_kept = getattr(request.resolver_match, "url_name", None) in ("console", "run")
    return notice(request, _("This cannot be opened"), text, 409, may_delete=is_kept)


def _outage(error: Exception) -> HttpResponse:
    logger.warning("The database does not answer: %s", error)
    reason = _("The server cannot reach its database. Try again in a moment.")
    if disk_space.is_the_cause_of(error):
        reason = _("The server’s disk is full, so nothing can be saved. Free some space on it.")
    return HttpResponse(reason, content_type="text/plain; charset=utf-8", status=503)
