"""A student's way into a room that belongs to a course."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from frontend.forms.rooms import NicknameForm
from frontend.responses import reason_for
from frontend.views.courses.access import to_sign_in
from frontend.visitors import student_in, visitor_of
from games.classroom import codes
from games.classroom.models import Player, Room
from games.classroom.services.students import joining
from games.courses.models import Activity, Game, Student
from games.courses.services import attending
from server_sim.errors import RefusedError


def join(request: HttpRequest, room: Room) -> HttpResponse:
    activity = get_object_or_404(Activity.objects.select_related("course"), room=room)
    if (student := student_in(request, activity.course)) is None:
        return to_sign_in(request, activity.course)
    player = attending.player_of(activity, student)
    form = NicknameForm(room, request.POST or None)
    form.initial["nickname"] = attending.usual_nickname(student)
    context = {"room": room, "form": form, "student": student, "player": player}
    context["personal_code"] = codes.spaced(student.personal_code)
    # Two open devices must not take the seat from each other by themselves.
    may_come_back = player and not player.removed and "lost" not in request.GET
    try:
        if not player or player.removed:
            joining.check_admits(room)
    except RefusedError as refusal:
        context["closed_because"] = reason_for(refusal)
        return render(request, "pages/courses/attend.html", context, status=410)
    if may_come_back or (request.POST and (player or form.is_valid())):
        try:
            attending.attend(
                activity, student, visitor_of(request), request.POST.get("nickname", "")
            )
        except RefusedError as refusal:
            form.add_error("nickname", reason_for(refusal))
        else:
            return redirect("play", room.uid)
    return render(request, "pages/courses/attend.html", context)


def play_context(room: Room, player: Player) -> dict[str, Any]:
    if room.is_solo:
        return {"assignment": get_object_or_404(Game, room=room).attempt.assignment}
    student = Student.objects.filter(attendances__player=player).select_related("course").first()
    return {
        "personal_code": student and codes.spaced(student.personal_code),
        "course": student and student.course,
    }
