"""A student's way in."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.briefing import briefing
from frontend.forms.rooms import BotsForm, NicknameForm
from frontend.views.responses import notice, reason_for
from frontend.visitors import remembered_visitor, visitor_of
from games.catalog.models import Lesson
from games.catalog.presets import OPEN_SERVER
from games.classroom import rooms, seating
from games.classroom.models import ROLES, Room
from server_sim.errors import RefusedError
from server_sim.play.choices import Role


@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    try:
        room = seating.room_with_code(code)
    except RefusedError as refusal:
        return notice(request, _("No such room"), reason_for(refusal), 404)
    # Remembered before the form is shown, so that a double tap comes from one visitor.
    visitor = remembered_visitor(request)
    if seating.player_in(room, visitor):
        return redirect("play", room.uid)
    if room.status == Room.Status.ENDED:
        return notice(request, _("This game has ended"), _("Ask your teacher for a new code."), 410)
    form = NicknameForm(request.POST or None)
    if form.is_valid():
        try:
            seating.join(room.pk, visitor, form.cleaned_data["nickname"])
        except RefusedError as refusal:
            form.add_error("nickname", reason_for(refusal))
        else:
            return redirect("play", room.uid)
    return render(request, "pages/join.html", {"room": room, "form": form})


@require_POST
def play_now(request: HttpRequest) -> HttpResponse:
    if (role := request.POST.get("role")) not in ROLES:
        return notice(request, _("Pick a role"), _("The roles are A, B and LA."), 400)
    if not (bots := BotsForm(request.POST)).is_valid():
        return notice(request, _("No such bot"), _("Go back, and pick another."), 400)
    lesson, visitor = get_object_or_404(Lesson, slug=OPEN_SERVER), remembered_visitor(request)
    room = rooms.create_solo_game(visitor, lesson, Role(str(role)), _("You"), bots.lineup())
    return redirect("play", room.uid)


@never_cache
def play(request: HttpRequest, uid: str) -> HttpResponse:
    room = get_object_or_404(Room, uid=uid)
    if not seating.player_in(room, visitor_of(request)):
        if room.is_solo:
            # Its owner may be signed in on another device; for anyone else it is not found.
            return redirect("review", room.uid)
        # Students copy this address to each other, so it leads to the way in.
        return redirect("join", room.code)
    context = {
        "room": room,
        "story": room.story and _(room.story),
        "rules": room.game.rules,
        "briefing": briefing(room),
    }
    return render(request, "pages/play.html", context)
