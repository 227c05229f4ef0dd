from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer
from ninja.utils import check_csrf

from frontend.visitors import remembered_visitor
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
        raise HttpError(403, "The page has expired. Reload it.")
    return remembered_visitor(request)
