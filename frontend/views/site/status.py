"""For whoever keeps the server running, and for their monitoring."""

from django.contrib.auth.models import AnonymousUser
from django.core.cache import cache
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend.sync_bridge import OUTAGE
from games.core import disk_space
from games.operations import health

SECONDS_REMEMBERED = 2


@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """A class can play without the broker and the workers, so they do not count here."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except OUTAGE:
        return HttpResponse("no database", content_type="text/plain", status=503)
    if disk_space.state() == "full":
        return HttpResponse("disk full", content_type="text/plain", status=503)
    return HttpResponse("ok", content_type="text/plain")


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    checks = _checks()
    if not checks[0].is_up:
        # Who it is cannot be looked up.
        request.user = AnonymousUser()
    is_full = disk_space.state() == "full"
    nobody_plays = _("Nobody can play. No move is lost, and timers get the time back.")
    runs_wait = _("Classes play on. Runs and debriefs wait.")
    if is_full or not checks[0].is_up:
        runs_wait = _("Runs and debriefs wait.")
    no_room = _("The disk is almost full. Free some space on it, or classes will have to stop.")
    if is_full:
        no_room = _("The disk is full, so no move can be saved and nobody can play.")
    words = {
        "database": (_("Database"), nobody_plays, _("Down")),
        "disk": (_("Disk space"), no_room, _("Full") if is_full else _("Low")),
        "broker": (_("Broker"), runs_wait, _("Down")),
        "workers": (_("Background workers"), runs_wait, _("Down")),
    }
    shown = [(check, *words[check.key]) for check in checks]
    return render(request, "pages/status.html", {"checks": shown}, status=_code(checks))


@never_cache
def as_json(request: HttpRequest) -> HttpResponse:
    checks = _checks()
    return JsonResponse({check.key: check.is_up for check in checks}, status=_code(checks))


def _checks() -> list[health.Check]:
    """Anyone may ask, so asking is made cheap."""
    return cache.get_or_set(f"status:{get_language()}", health.checks, SECONDS_REMEMBERED) or []


def _code(checks: list[health.Check]) -> int:
    return 200 if all(check.is_up for check in checks) else 503
