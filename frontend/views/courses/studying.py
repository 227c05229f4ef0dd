"""A student's own page in a course. It shows nobody else's work."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend.presenters import courses
from frontend.presenters.links import personal_link
from frontend.views.courses.access import to_sign_in
from frontend.visitors import sign_out_student, student_in
from games.classroom import codes
from games.classroom.models import Room
from games.classroom.services.students.joining import ABANDONED_AFTER
from games.courses.models import Activity, Course
from games.courses.queries.gradebook import gradebook
from games.courses.queries.terms import due_time
from games.courses.services import consent


@never_cache
def course_page(request: HttpRequest, uid: UUID) -> HttpResponse:
    course = get_object_or_404(Course, uid=uid, is_hidden=False)
    if (student := student_in(request, course)) is None:
        return to_sign_in(request, course)
    if "sign_out" in request.POST:
        sign_out_student(request, course)
        return redirect("home")
    if request.POST.get("consents") in ("yes", "no") and student.consents is not None:
        consent.record(student, request.POST["consents"] == "yes")
        messages.success(request, _("Saved."))
        return redirect("study", uid)
    book, now = gradebook(course, student), timezone.now()
    entries = courses.own_row(book)
    begun = set(student.attempts.values_list("assignment", flat=True))
    for entry in entries:
        activity, cell = entry["column"].activity, entry["cell"]
        entry |= {
            "due_at": due_time(activity, cell.adjustment),
            "is_ahead": activity.opens_at > now and not activity.room_id,
            "is_begun": activity.pk in begun,
            "page": courses.page_for_a_student(activity),
        }
        is_wanted = cell.status != "missing" or activity.accepts_late_work
        is_undone = cell.status in ("open", "started", "missing") and is_wanted
        entry["is_to_do"] = is_undone and not (activity.room_id or entry["is_ahead"])
    context = {
        "course": course,
        "student": student,
        "row": book.rows[0],
        "entries": entries,
        "to_do": [each for each in entries if each["is_to_do"]],
        "classes": [each for each in entries if _is_under_way(each["column"].activity)],
        "personal_code": codes.spaced(student.personal_code),
        "link": personal_link(request, student),
    }
    return render(request, "pages/courses/study.html", context)


@never_cache
def own_play(request: HttpRequest, uid: UUID) -> HttpResponse:
    course = get_object_or_404(Course, uid=uid, is_hidden=False)
    if (student := student_in(request, course)) is None:
        return to_sign_in(request, course)
    context = {"course": course, "played": courses.play_beside_theory(student)}
    return render(request, "pages/courses/own_play.html", context)


def _is_under_way(activity: Activity) -> bool:
    """Before it starts, joining takes the code on the wall."""
    if (room := activity.room) is None or room.status in (Room.Status.LOBBY, Room.Status.ENDED):
        return False
    return timezone.now() - room.controlled_at < ABANDONED_AFTER
