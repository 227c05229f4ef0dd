from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.errors import HttpError
from ninja.security import HttpBearer
from ninja.utils import check_csrf

from frontend.visitors import remembered_visitor, signed_out_message
from games.accounts import tokens
from games.accounts.models import Visitor


class Request(HttpRequest):
    auth: Visitor


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Visitor | None:
        return tokens.visitor_with(token)


def own_page(request: HttpRequest) -> Visitor | None:
    """Our pages use the API too, as the visitor in their session."""
    if "X-CSRFToken" not in request.headers or "Authorization" in request.headers:
        return None
    if check_csrf(request):
        raise HttpError(403, _("The page has expired. Reload it."))
    if "X-Signed-In" in request.headers and not request.user.is_authenticated:
        # The page was a teacher's, so what it saves must not go to a visitor with no account.
        raise HttpError(401, signed_out_message(request))
    return remembered_visitor(request)
