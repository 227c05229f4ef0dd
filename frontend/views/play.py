"""A student's way in."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from frontend import debriefing, guessing
from frontend.forms.rooms import BotsForm, NicknameForm
from frontend.views.responses import notice, reason_for
from frontend.visitors import remembered_visitor, visitor_of
from games.catalog import entries
from games.catalog.models import Lesson
from games.catalog.presets import OPEN_SERVER
from games.classroom import joining, opening
from games.classroom.models import Room
from server_sim.errors import RefusedError
from server_sim.play.choices import Role, role_of


@gzip_page
@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    try:
        room = guessing.room_with_code(request, code)
    except RefusedError as refusal:
        return notice(
            request,
            _("No such room"),
            reason_for(refusal),
            429 if refusal.code == "too_fast" else 404,
        )
    # Remembered before the form is shown, so that a double tap comes from one visitor.
    visitor = remembered_visitor(request)
    if joining.player_in(room, visitor):
        return redirect("play", room.uid)
    try:
        joining.check_admits(room)
    except RefusedError as refusal:
        return notice(request, _("This room is closed"), reason_for(refusal), 410)
    form = NicknameForm(room, request.POST or None)
    if form.is_valid():
        try:
            joining.join(room.pk, visitor, **form.cleaned_data)
        except RefusedError as refusal:
            form.add_error("nickname", reason_for(refusal))
        else:
            return redirect("play", room.uid)
    return render(request, "pages/join.html", {"room": room, "form": form})


@require_POST
def play_now(request: HttpRequest) -> HttpResponse:
    if (role := request.POST.get("role")) not in tuple(Role):
        return notice(request, _("Pick a role"), _("The roles are A, B and LA."), 400)
    if not (bots := BotsForm(request.POST)).is_valid():
        return notice(request, _("No such bot"), _("Go back, and pick another."), 400)
    visitor, slug = remembered_visitor(request), request.POST.get("lesson", OPEN_SERVER)
    lesson = get_object_or_404(entries.visible(Lesson, visitor), slug=slug.replace("\0", ""))
    room = opening.for_one(visitor, lesson, str(role), _("You"), bots.lineup())
    return redirect("play", room.uid)


@gzip_page
@never_cache
def play(request: HttpRequest, uid: UUID) -> HttpResponse:
    if not (room := joining.room_with_id(uid)):
        raise Http404
    if not joining.player_in(room, visitor_of(request)):
        if room.is_solo:
            # Its owner may be signed in on another device; for anyone else it is not found.
            return redirect("review", room.uid)
        # Students copy this address to each other, so it leads to the way in.
        return redirect("join", room.code)
    seats = room.current_part().games[0].rules.seats if room.is_solo else ()
    context = {"room": room, "roles": list(dict.fromkeys(map(role_of, seats)))}
    return render(request, "pages/play.html", context)


@never_cache
def summary(request: HttpRequest, uid: str) -> HttpResponse:
    if not (player := joining.player_in(get_object_or_404(Room, uid=uid), visitor_of(request))):
        raise Http404
    return JsonResponse(debriefing.for_student(player))
