"""A course's students, as their teachers see them."""

import json
from io import BytesIO
from typing import Annotated

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from pydantic import Field

from frontend.forms.courses import RosterForm, StudentForm
from frontend.presenters import courses
from frontend.presenters.links import enrol_link, invitation, personal_link
from frontend.responses import as_file, download_of_student, reason_for
from frontend.slow_requests import UPLOADS, run_in_pool
from frontend.views.courses.access import for_teachers
from games.classroom import codes
from games.courses.models import Course, Student
from games.courses.queries.gradebook import gradebook
from games.courses.roster_files import MAX_STUDENTS, RosterEntry, read_roster
from games.courses.services import merging, privacy, roster
from games.exports import writers
from games.exports.tables import ExportTable
from server_sim.errors import InputError, RefusedError
from server_sim.io.documents import parse_document
from server_sim.schema import Schema


class _Checked(Schema):
    """The rows that the teacher has looked over."""

    rows: Annotated[tuple[tuple[int, RosterEntry], ...], Field(max_length=MAX_STUDENTS)]


@for_teachers
def index(request: HttpRequest, course: Course) -> HttpResponse:
    is_checked = "checked" in request.POST
    is_sent = request.method == "POST" and not is_checked
    form = RosterForm(request.POST, request.FILES) if is_sent else RosterForm()
    problems = []
    try:
        if is_checked:
            return _import(request, course)
        if form.is_valid():
            return _preview(request, course, run_in_pool(UPLOADS, read_roster, form.content()))
    except InputError as error:
        problems = [capfirst(problem.render(_)) for problem in error.problems]
    context = {"course": course, "form": form, "problems": problems, "students": _by_name(course)}
    return render(
        request, "pages/courses/students.html", context | {"link": enrol_link(request, course)}
    )


def _preview(
    request: HttpRequest, course: Course, rows: list[tuple[int, RosterEntry]]
) -> HttpResponse:
    """Nothing is stored until the teacher has seen how it was read."""
    stored = [(row, entry.model_dump(exclude_defaults=True)) for row, entry in rows]
    context = {
        "course": course,
        "rows": rows,
        "change": roster.plan_import(course, rows),
        "checked": json.dumps({"rows": stored}, ensure_ascii=False),
    }
    return render(request, "pages/courses/roster_preview.html", context)


def _import(request: HttpRequest, course: Course) -> HttpResponse:
    checked = _Checked.parse(parse_document(request.POST["checked"], "roster.json"))
    change = roster.import_entries(course, checked.rows)
    counts = {"added": len(change.added), "changed": len(change.changed)}
    messages.success(request, _("Students added: %(added)s. Updated: %(changed)s.") % counts)
    return redirect("students", course.uid)


@for_teachers
def code_slips(request: HttpRequest, course: Course) -> HttpResponse:
    slips = [
        (each, codes.spaced(each.personal_code)) for each in _by_name(course) if not each.has_left
    ]
    context = {"course": course, "slips": slips, "site": invitation(request, "")["site"]}
    return render(request, "pages/courses/code_slips.html", context)


@for_teachers
def links_file(request: HttpRequest, course: Course) -> HttpResponseBase:
    """For a mail merge."""
    columns = dict.fromkeys(("name", "student_id", "email", "personal_code", "personal_link"), "")
    rows = [
        (each.name, each.student_id, each.email, each.personal_code, personal_link(request, each))
        for each in _by_name(course)
        if not each.has_left
    ]
    writers.write_csv(ExportTable(columns, lambda: rows), file := BytesIO())
    return as_file(file.getvalue(), f"{course.title} links", "csv")


@for_teachers
def student_page(request: HttpRequest, course: Course, pk: int) -> HttpResponse:
    student, action = get_object_or_404(course.students, pk=pk), request.POST.get("action")
    form = StudentForm(None if action else request.POST or None, initial=dict(vars(student)))
    try:
        if action:
            return _act(request, student, action)
        if form.is_valid():
            roster.edit(student, form.entry, has_left=form.cleaned_data["has_left"])
            messages.success(request, _("Saved."))
            return redirect("student", course.uid, pk)
    except RefusedError as refusal:
        messages.error(request, reason_for(refusal))
    book = gradebook(course, student)
    context = {
        "course": course,
        "student": student,
        "form": form,
        "row": book.rows[0],
        "entries": courses.own_row(book),
        "played": courses.play_beside_theory(student),
        "personal_code": codes.spaced(student.personal_code),
        "link": personal_link(request, student),
        "others": [each for each in _by_name(course) if each != student],
    }
    return render(request, "pages/courses/student.html", context)


def _act(request: HttpRequest, student: Student, action: str) -> HttpResponse:
    course = student.course
    if action == "erase":
        privacy.erase(student)
        messages.success(request, _("The student is erased."))
        return redirect("students", course.uid)
    if action == "reissue":
        roster.reissue(student)
        messages.success(request, _("The student has a new code. The old one no longer works."))
    elif action == "merge" and (other := request.POST.get("other", "")[:15]).isdecimal():
        merging.merge(student, get_object_or_404(course.students, pk=other))
        messages.success(request, _("The two entries are merged."))
    else:
        raise Http404
    return redirect("student", course.uid, student.pk)


@for_teachers
def export(request: HttpRequest, course: Course, pk: int, name: str) -> HttpResponseBase:
    return download_of_student(get_object_or_404(course.students, pk=pk), name)


def _by_name(course: Course) -> list[Student]:
    return sorted(course.students.all(), key=lambda each: each.name.casefold())
