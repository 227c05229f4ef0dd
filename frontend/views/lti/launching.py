"""What a platform opens, often in a frame. These pages use no cookie and sign nobody in."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt

from frontend.presenters.links import site_address
from frontend.responses import reason_for
from games.courses.queries.gradebook import columns_of
from games.lti import launches, linking, tool
from server_sim.errors import RefusedError

_View = Callable[..., HttpResponse]


def _framed(view: _View) -> _View:
    @never_cache
    @csrf_exempt
    @xframe_options_exempt
    @wraps(view)
    def explaining(request: HttpRequest, **arguments: str) -> HttpResponse:
        try:
            return view(request, **arguments)
        except RefusedError as refusal:
            return _page(request, {"problem": reason_for(refusal)}, 400)

    return explaining


def keys(request: HttpRequest) -> HttpResponse:
    return JsonResponse(tool.public_keys())


@_framed
def log_in(request: HttpRequest) -> HttpResponse:
    return redirect(launches.begin((request.POST or request.GET).dict(), _launch_url(request)))


@_framed
def launch(request: HttpRequest) -> HttpResponse:
    """A frame may have no cookies, so from there the person goes on in a tab of its own."""
    message, ticket = launches.finish(request.POST.dict())
    if message.deep_linking is not None:
        return redirect("lti-choose", ticket)
    if request.headers.get("Sec-Fetch-Dest") == "document":
        return redirect("lti-enter", ticket)
    return _page(request, {"ticket": ticket, "title": message.context_title})


@_framed
def choose(request: HttpRequest, ticket: str) -> HttpResponse:
    """Deep linking: a teacher picks what a link in the platform is to open."""
    login, message = launches.launch_with(ticket)
    if not (message.teaches and message.deep_linking):
        return _page(request, {"problem": _("Only a teacher can choose what to link to.")}, 403)
    if (link := linking.link_of(login.platform, message)) is None:
        return _page(request, {"ticket": ticket, "title": message.context_title, "must_link": True})
    columns = {str(each.activity.uid): each for each in columns_of(link.course)}
    if request.method != "POST":
        return _page(request, {"title": link.course.title, "columns": columns, "is_choosing": True})
    launches.use_up(login)
    chosen = columns.get(request.POST.get("activity", ""))
    answer = linking.deep_link(login.platform, message, _launch_url(request), chosen)
    return _page(
        request, {"answer": answer, "return_url": message.deep_linking.deep_link_return_url}
    )


def _launch_url(request: HttpRequest) -> str:
    return site_address(request) + reverse("lti-launch")


def _page(request: HttpRequest, context: dict[str, object], status: int = 200) -> HttpResponse:
    return render(request, "pages/lti/framed.html", context, status=status)
