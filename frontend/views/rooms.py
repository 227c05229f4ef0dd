"""A teacher's rooms."""

from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import segno
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from frontend.briefing import briefing
from frontend.forms.rooms import BotsForm, RoomForm
from frontend.links import join_link, site_address
from frontend.views import kept
from frontend.views.responses import reason_for
from frontend.visitors import visitor_of
from games.catalog.models import Lesson
from games.catalog.presets import OPEN_SERVER
from games.classroom import export, rooms, snapshots
from games.classroom.models import Room
from games.classroom.table import load_tables
from server_sim.errors import RefusedError

TABLES = ("moves",)


@login_required
def new_room(request: HttpRequest) -> HttpResponse:
    usual = Lesson.objects.filter(slug=OPEN_SERVER).values("rounds", "move_seconds", "pk").first()
    initial = {**usual, "lesson": usual["pk"]} if usual else {}
    form = RoomForm(visitor_of(request), request.POST or None, initial=initial)
    bots = BotsForm(request.POST or None)
    if form.is_valid() and bots.is_valid():
        try:
            room = rooms.create_room(visitor_of(request), bots=bots.lineup(), **form.cleaned_data)
        except RefusedError as refusal:
            form.add_error(None, reason_for(refusal))
        else:
            return redirect("console", room.uid)
    return render(request, "pages/new_room.html", {"form": form, "bots": bots})


@never_cache
def console(request: HttpRequest, uid: str) -> HttpResponse:
    is_own = Room.objects.filter(visitor_of(request).owns(), uid=uid).exists()
    if not (is_own or request.user.is_authenticated):
        return redirect_to_login(request.path)
    room = kept.own(request, Room, uid)
    context = kept.keeping_context(request, room) | {"tables": TABLES}
    if not (link := join_link(request, room)):
        return render(request, "pages/review.html", context | review_context(request, room))
    site = site_address(request)
    context |= {
        "room": room,
        "briefing": briefing(room),
        "statuses": dict(Room.Status.choices),
        "site": site.removeprefix("http://"),
        "link": link,
        "qr": segno.make_qr(link).svg_data_uri(border=3, light="white", omitsize=True),
        "only_this_computer": _is_loopback(urlsplit(site).hostname or ""),
    }
    return render(request, "pages/console.html", context)


@never_cache
def review(request: HttpRequest, uid: str) -> HttpResponse:
    return render(
        request, "pages/review.html", review_context(request, kept.own(request, Room, uid))
    )


def review_context(request: HttpRequest, room: Room, *, for_others: bool = False) -> dict[str, Any]:
    numbers = {str(number): number for number in room.groups.values_list("number", flat=True)}
    if (asked := request.GET.get("group", next(iter(numbers), ""))) not in numbers:
        raise Http404
    [table] = load_tables(room.groups.filter(number=numbers[asked]))
    group = {**snapshots.for_onlooker(table), "history": snapshots.history(table, None)}
    names = export.nicknames(room, for_others=for_others)
    for seat in group["seats"].values():
        seat["name"] = names.get(seat["player"])
    shown = {"group": group, "numbers": numbers.values(), "tables": TABLES}
    return {"room": room, "briefing": briefing(room), **shown}


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
