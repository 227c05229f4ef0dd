"""How a student becomes known to a course: by enrolling, or with their personal code or link."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend import throttling
from frontend.forms.courses import EnrolForm, StudentCodeForm
from frontend.responses import notice, reason_for, redirect_within_the_site
from frontend.visitors import remembered_visitor, sign_in_student, student_in
from games.courses.models import Course, Student
from server_sim.errors import InputError, RefusedError


@never_cache
def enrol(request: HttpRequest, code: str) -> HttpResponse:
    try:
        course = throttling.course_with_code(request, code)
    except RefusedError as refusal:
        return _refused(request, _("No such course"), refusal)
    if course.is_anonymised:
        return notice(request, course.title, _("This course has ended, and is anonymised."), 410)
    remembered_visitor(request)
    if student_in(request, course):
        return _onward(request, course)
    has_code = "personal_code" in request.POST
    form = EnrolForm(None if has_code else request.POST or None)
    code_form = StudentCodeForm(request.POST if has_code else None)
    sent, student = code_form if has_code else form, None
    questioned_id = None
    try:
        if sent.is_valid():
            student = _find(request, course, sent.cleaned_data)
    except RefusedError as refusal:
        sent.add_error(None, reason_for(refusal))
        has_code |= refusal.code == "taken"
        if refusal.code == "check_id":
            questioned_id = form.cleaned_data["typed_id"]
    except InputError as error:
        form.add_error("typed_id", error.problems[0].cause.render(_))
    if student:
        sign_in_student(request, student)
        return _onward(request, student.course)
    context = {
        "course": course,
        "form": form,
        "code_form": code_form,
        "offers_code": has_code,
        "questioned_id": questioned_id,
    }
    return render(request, "pages/courses/enrol.html", context)


@never_cache
def personal_link(request: HttpRequest, code: str) -> HttpResponse:
    """It asks first, so that a link from a classmate cannot make someone do their homework."""
    try:
        student = throttling.student_with_code(request, code)
    except RefusedError as refusal:
        return _refused(request, _("This link no longer works"), refusal)
    if request.method != "POST" and student_in(request, student.course) != student:
        return render(
            request,
            "pages/courses/continue_as.html",
            {"name": student.name, "title": student.course.title},
        )
    sign_in_student(request, student)
    return redirect("study", student.course.uid)


def _find(request: HttpRequest, course: Course, given: dict[str, str]) -> Student:
    if "personal_code" in given:
        return throttling.student_with_code(request, given["personal_code"])
    is_sure = request.POST.get("questioned_id") == given["typed_id"]
    return throttling.enrol(request, course, given["name"], given["typed_id"], is_sure=is_sure)


def _onward(request: HttpRequest, course: Course) -> HttpResponse:
    own_page = reverse("study", args=[course.uid])
    return redirect_within_the_site(request.GET.get("next", ""), own_page)


def _refused(request: HttpRequest, heading: str, refusal: RefusedError) -> HttpResponse:
    return notice(request, heading, reason_for(refusal), 429 if refusal.code == "too_fast" else 404)
