"""The home page, the front page of each part of the site, and the error pages."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend import throttling
from frontend.presenters import navigation
from frontend.responses import notice, reason_for
from frontend.visitors import is_suspended, signed_out_message, students_of, visitor_of
from games.classroom import codes
from games.classroom.models import Room
from games.classroom.services.students import joining
from games.courses.models.courses import COURSE_CODE_LENGTH, STUDENT_CODE_LENGTH
from server_sim.errors import RefusedError
from server_sim.labs.reporting import rendered
from server_sim.story import opening_films

MAX_GAMES_TO_CONTINUE = 3


@never_cache
def home(request: HttpRequest) -> HttpResponse:
    code, error = request.GET.get("code", ""), ""
    if code:
        try:
            if found := _course_page_for(request, code):
                return found
            return redirect("join", throttling.room_with_code(request, code).code)
        except RefusedError as refusal:
            error = reason_for(refusal)
    visitor, lately = visitor_of(request), timezone.now() - joining.ABANDONED_AFTER
    # A class that has just ended still has the student's summary.
    is_of_use = ~Q(status=Room.Status.ENDED) | Q(code__isnull=False, controlled_at__gt=lately)
    taught = Room.open_to(visitor).exclude(code=None).exclude(status=Room.Status.ENDED)
    # A course has its rooms ready weeks ahead.
    taught = taught.exclude(is_in_course=True, status=Room.Status.LOBBY)
    context = {
        "code": code,
        "error": error,
        "unfinished": joining.rooms_played_by(visitor).filter(is_of_use)[:MAX_GAMES_TO_CONTINUE],
        "taught": taught[:MAX_GAMES_TO_CONTINUE] if visitor.user_id else (),
        "students": students_of(request),
        "sections": navigation.SECTIONS,
        "films": rendered(opening_films(), _),
    }
    return render(request, "pages/home.html", context)


def _course_page_for(request: HttpRequest, typed: str) -> HttpResponse | None:
    """The length of a code tells what it is for. An old room's may be as long as a course's."""
    code = codes.normalised(typed)
    if len(code) == STUDENT_CODE_LENGTH:
        return redirect("personal-link", throttling.student_with_code(request, code).personal_code)
    if len(code) == COURSE_CODE_LENGTH and not Room.objects.filter(code=code).exists():
        return redirect("enrol", throttling.course_with_code(request, code).code)
    return None


def section(request: HttpRequest, section: navigation.Page) -> HttpResponse:
    context = {"section": section, "plays": section is navigation.LEARN}
    return render(request, "pages/section.html", context)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = _("There is no such page. It may have been deleted, or belong to someone else.")
    if not request.user.is_authenticated:
        if is_suspended(request) or request.method == "POST":
            return notice(request, _("You are not signed in"), signed_out_message(request), 404)
        text += " " + _("If it is yours as a teacher, sign in first.")
    return notice(request, _("Nothing here"), text, 404)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = _("Your account may not do that. Ask the room’s owner, or an administrator.")
    return notice(request, _("Not allowed"), text, 403)


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    text = _("Go back, reload the page and try again. This site needs cookies to be allowed.")
    return notice(request, _("That form could not be accepted"), text, 403)
