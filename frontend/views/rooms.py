"""A teacher's rooms."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import segno
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.briefing import briefing
from frontend.forms.rooms import RoomForm
from frontend.views.responses import csv_download, reason_for
from frontend.visitors import visitor_of
from games.catalog.models import Lesson
from games.catalog.presets import OPEN_SERVER
from games.classroom import export, rooms, seating, snapshots
from games.classroom.models import Room
from games.classroom.table import load_tables
from server_sim.errors import RefusedError

CONTROLS = {
    "start": rooms.start,
    "pause": rooms.pause,
    "resume": rooms.resume,
    "add-time": rooms.add_time,
    "end": rooms.end,
}


@login_required
def new_room(request: HttpRequest) -> HttpResponse:
    usual = Lesson.objects.filter(slug=OPEN_SERVER).values("rounds", "move_seconds", "pk").first()
    initial = {**usual, "lesson": usual["pk"]} if usual else {}
    form = RoomForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            room = rooms.create_room(visitor_of(request), **form.cleaned_data)
        except RefusedError as refusal:
            form.add_error("lesson", reason_for(refusal))
        else:
            return redirect("console", room.uid)
    return render(request, "pages/new_room.html", {"form": form})


@never_cache
@login_required
def console(request: HttpRequest, uid: str) -> HttpResponse:
    room = _own_room(request, uid)
    if room.is_solo:
        raise Http404
    site = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    link = site + reverse("join", args=[room.code])
    context = {
        "room": room,
        "briefing": briefing(room),
        "statuses": dict(Room.Status.choices),
        "site": site.removeprefix("http://"),
        "link": link,
        "qr": segno.make_qr(link).svg_data_uri(border=3, light="white", omitsize=True),
        "only_this_computer": _is_loopback(urlsplit(site).hostname or ""),
    }
    return render(request, "pages/console.html", context)


@require_POST
def control(request: HttpRequest, uid: str, action: str, player_id: int = 0) -> HttpResponse:
    room = _own_room(request, uid)
    try:
        if player_id:
            seating.remove(room.pk, player_id)
        elif action in CONTROLS:
            CONTROLS[action](room.pk)
        else:
            raise Http404
    except RefusedError as refusal:
        return JsonResponse({"code": refusal.code, "reason": reason_for(refusal)}, status=409)
    return HttpResponse(status=204)


@never_cache
def review(request: HttpRequest, uid: str, number: int) -> HttpResponse:
    room = _own_room(request, uid)
    if not (tables := load_tables(room.groups.filter(number=number))):
        raise Http404
    group = {**snapshots.for_onlooker(tables[0]), "history": snapshots.history(tables[0], None)}
    context = {"room": room, "briefing": briefing(room), "group": group}
    return render(request, "pages/review.html", context)


@never_cache
def download(request: HttpRequest, uid: str) -> HttpResponse:
    room = _own_room(request, uid)
    return csv_download(export.room_table(room), f"{room.title} {room.created_at:%Y-%m-%d}")


def _own_room(request: HttpRequest, uid: str) -> Room:
    return get_object_or_404(Room, visitor_of(request).owns(), uid=uid)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
