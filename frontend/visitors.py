"""Knowing a browser again, with or without an account."""

import secrets
from ipaddress import IPv6Address, IPv6Network

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.backends.base import SessionBase
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from games.accounts.models import Visitor
from games.core import sql
from games.courses.models import Course, Student
from games.courses.services import attending, roster

_KEY = "visitor"
_STUDENTS = "students"


def visitor_in(session: SessionBase, user_id: int | None, address: str = "") -> Visitor:
    return Visitor(session.get(_KEY, ""), user_id, address)


def address_of(request: HttpRequest) -> str:
    """One computer may have a whole IPv6 network, so that counts as one address."""
    given: str = request.META.get("REMOTE_ADDR", "")
    try:
        address = IPv6Address(given)
    except ValueError:
        return given
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))


def visitor_of(request: HttpRequest) -> Visitor:
    """For reading. A browser that we have not met gets an empty token, which owns nothing."""
    return visitor_in(request.session, request.user.pk, address_of(request))


def remembered_visitor(request: HttpRequest) -> Visitor:
    request.session.setdefault(_KEY, secrets.token_urlsafe(24))
    return visitor_of(request)


def students_of(request: HttpRequest) -> QuerySet[Student]:
    """One for each course. The session holds their personal codes, so a new code signs it out."""
    return Student.objects.filter(
        personal_code__in=request.session.get(_STUDENTS, ()),
        has_left=False,
        course__is_hidden=False,
    ).select_related("course")


def student_in(request: HttpRequest, course: Course) -> Student | None:
    """With no queryset, since every page of homework asks."""
    for code in request.session.get(_STUDENTS, ()):
        for student in sql.select(Student, personal_code=code, course_id=course.pk, has_left=False):
            student.course = course
            return student
    return None


def sign_in_student(request: HttpRequest, student: Student) -> None:
    if student_in(request, student.course) != student:
        sign_out_student(request, student.course)
        request.session.cycle_key()
        request.session[_STUDENTS] += [student.personal_code]
    remembered_visitor(request)
    roster.mark_signed_in(student)


def sign_out_student(request: HttpRequest, course: Course) -> None:
    present = list(students_of(request))
    for student in (each for each in present if each.course == course):
        attending.leave_browser(student, visitor_of(request))
    request.session[_STUDENTS] = [each.personal_code for each in present if each.course != course]


def signed_out_message(request: HttpRequest) -> str:
    """For a request from a page that was opened while a teacher was signed in."""
    if is_suspended(request):
        return _("This account has been suspended. Ask an administrator to let you back in.")
    return _(
        "You have been signed out, so nothing was saved. Sign in again in another tab, and then "
        "try again here."
    )


def is_suspended(request: HttpRequest) -> bool:
    """Whether this browser was signed in to an account that has been suspended since."""
    user_id = request.session.get(SESSION_KEY)
    return user_id is not None and User.objects.filter(pk=user_id, is_active=False).exists()
