from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from frontend.rates import POSTS_BY_ADDRESS

Handler = Callable[[HttpRequest], HttpResponse]


def own_content_only(get_response: Handler) -> Handler:
    """Browsers then refuse anything from another host, and any script in a user's text."""

    def handle(request: HttpRequest) -> HttpResponse:
        # Older Safari does not count sockets as 'self', and Plotly writes inline styles.
        host = request.get_host()
        sockets = "ws: wss:" if host.startswith("[") else f"ws://{host} wss://{host}"
        response = get_response(request)
        response.headers["Content-Security-Policy"] = (
            f"default-src 'self'; connect-src 'self' {sockets}; img-src 'self' data:; "
            "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'self'"
        )
        return response

    return handle


def limit_posts(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        if request.method == "POST":
            address = request.META.get("REMOTE_ADDR", "")
            if POSTS_BY_ADDRESS.is_spent(address):
                reason = _("Too many requests came from this address. Try again in a minute.")
                return HttpResponse(reason, content_type="text/plain; charset=utf-8", status=429)
            POSTS_BY_ADDRESS.spend(address)
        return get_response(request)

    return handle
