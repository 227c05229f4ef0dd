"""A student's way in."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from frontend import throttling
from frontend.forms.rooms import BotsForm, HintsForm, NicknameForm, PersonalCodeForm
from frontend.presenters import debriefing
from frontend.responses import notice, reason_for
from frontend.views.courses import attending
from frontend.visitors import remembered_visitor, visitor_of
from games.catalog import entries
from games.catalog.models import Lesson
from games.catalog.presets import OPEN_SERVER
from games.classroom import codes
from games.classroom.models import Room
from games.classroom.services.rooms import creating
from games.classroom.services.students import joining
from games.courses.models import Game
from server_sim.errors import RefusedError
from server_sim.play.choices import Role, role_of

# The simplest lesson in which each role has something to find out.
_FIRST_LESSONS = {Role.A: "no-punishment", Role.B: "shutdown", Role.LA: "bigger-server"}


@gzip_page
@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    try:
        room = throttling.room_with_code(request, code)
    except RefusedError as refusal:
        status = 429 if refusal.code == "too_fast" else 404
        return notice(request, _("No such room"), reason_for(refusal), status)
    # Remembered before the form is shown, so that a double tap comes from one visitor.
    visitor = remembered_visitor(request)
    if room.is_in_course:
        return attending.join(request, room)
    is_returning = "personal_code" in request.POST
    earlier = joining.player_in(room, visitor, even_removed=True)
    if earlier and not (earlier.removed or is_returning):
        return redirect("play", room.uid)
    form = NicknameForm(room, None if is_returning else request.POST or None)
    if earlier:
        # With the same nickname, a removed student gets their seat back.
        form.initial["nickname"] = earlier.nickname
    code_form = PersonalCodeForm(request.POST if is_returning else None)
    context = {"room": room, "form": form, "code_form": code_form, "offers_code": is_returning}
    if code_form.is_valid():
        try:
            throttling.rejoin(request, room, code_form.cleaned_data["personal_code"])
        except RefusedError as refusal:
            code_form.add_error("personal_code", reason_for(refusal))
        else:
            return redirect("play", room.uid)
    try:
        joining.check_admits(room)
    except RefusedError as refusal:
        context |= {"closed_because": reason_for(refusal), "offers_code": True}
        return render(request, "pages/join.html", context, status=410)
    if form.is_valid():
        try:
            joining.join(room.pk, visitor, **form.cleaned_data)
        except RefusedError as refusal:
            form.add_error("nickname", reason_for(refusal))
            context["is_taken"] = context["offers_code"] = refusal.code == "taken"
        else:
            return redirect("play", room.uid)
    return render(request, "pages/join.html", context | {"lost_seat": "lost" in request.GET})


@require_POST
def play_now(request: HttpRequest) -> HttpResponse:
    if (role := request.POST.get("role")) not in tuple(Role):
        return notice(request, _("Pick a role"), _("The roles are A, B and LA."), 400)
    if not (bots := BotsForm(request.POST)).is_valid():
        return notice(request, _("No such bot"), _("Go back, and pick another."), 400)
    if not (hints := HintsForm(request.POST)).is_valid():
        return notice(request, _("No such setting for hints"), _("Go back, and pick another."), 400)
    usual = _FIRST_LESSONS[Role(str(role))] if "is_first_game" in request.POST else OPEN_SERVER
    visitor, slug = remembered_visitor(request), request.POST.get("lesson", usual)
    lesson = get_object_or_404(entries.visible(Lesson, visitor), slug=slug.replace("\0", ""))
    chosen = bots.lineup(), hints.cleaned_data["hints"]
    room = creating.for_one(visitor, lesson, str(role), _("You"), *chosen)
    return redirect("play", room.uid)


@gzip_page
@never_cache
def play(request: HttpRequest, uid: UUID) -> HttpResponse:
    if not (room := joining.room_with_id(uid)):
        text = _("Whoever made it has deleted it, or the link is not complete.")
        return notice(request, _("This room no longer exists"), text, 404)
    if not (player := joining.player_in(room, visitor_of(request))):
        if room.is_solo and room.is_in_course:
            game = get_object_or_404(Game, room=room)
            return redirect("homework", game.attempt.assignment.uid)
        if room.is_solo:
            # Its owner may be signed in on another device; for anyone else it is not found.
            return redirect("review", room.uid)
        # Students copy this address to each other, so it leads to the way in.
        return redirect(reverse("join", args=[room.code]) + "?lost" * ("lost" in request.GET))
    seats = room.current_part().games[0].rules.seats if room.is_solo else ()
    context = {"room": room, "roles": list(dict.fromkeys(map(role_of, seats)))}
    context["personal_code"] = codes.spaced(player.personal_code)
    if room.is_in_course:
        context |= attending.play_context(room, player)
    return render(request, "pages/play.html", context)


@never_cache
def summary(request: HttpRequest, uid: str) -> HttpResponse:
    if not (player := joining.player_in(get_object_or_404(Room, uid=uid), visitor_of(request))):
        raise Http404
    return JsonResponse(debriefing.for_student(player))
