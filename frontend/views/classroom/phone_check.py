"""Before class: does a phone get through?"""

from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend.presenters.links import invitation, site_address
from frontend.responses import notice
from frontend.visitors import remembered_visitor
from games.classroom.services import phone_checks
from games.embedded import network, phone_access

OWN_COMPUTER = "own"


@never_cache
@login_required
def teachers_side(request: HttpRequest) -> HttpResponse:
    probe, site = phone_checks.begin(request.user.pk or 0), site_address(request)
    used = urlsplit(site)
    port = used.port or (443 if used.scheme == "https" else 80)
    hosts = [] if phone_access.current else _own_addresses()
    context = {
        "token": probe.token,
        "port": port,
        "others": [f"http://{host}:{port}" for host in hosts if host != used.hostname],
        "has_other_networks": bool(phone_access.url()) and len(network.networks()) > 1,
    }
    link = site + reverse("probe", args=[probe.token])
    return render(request, "pages/phone_check.html", context | invitation(request, link))


@never_cache
@login_required
def progress(request: HttpRequest, token: str) -> HttpResponse:
    probe = get_object_or_404(phone_checks.open_with(token), owner=request.user)
    found = {key: getattr(probe, key) for key in ("has_socket", "keeps_cookies")}
    return JsonResponse(
        found | {"has_page": bool(probe.address), "is_own": probe.address == OWN_COMPUTER}
    )


@never_cache
def phones_side(request: HttpRequest, token: str) -> HttpResponse:
    address = request.META.get("REMOTE_ADDR") or "?"
    if "X-Forwarded-For" not in request.headers and address in (*settings.ALLOWED_HOSTS, "::1"):
        address = OWN_COMPUTER
    if not phone_checks.open_with(token).update(
        address=address[:64], has_socket=False, keeps_cookies=None
    ):
        return notice(
            request,
            _("This check is over"),
            _("Scan the newest code on the teacher’s screen."),
            410,
        )
    remembered_visitor(request)
    return render(request, "pages/probe.html")


def _own_addresses() -> list[str]:
    def is_on_a_network(host: str) -> bool:
        try:
            return not (ip_address(host).is_loopback or ip_address(host).is_unspecified)
        except ValueError:
            return False

    return list(dict.fromkeys(filter(is_on_a_network, settings.ALLOWED_HOSTS)))
