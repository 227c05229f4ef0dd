"""A teacher's pages for homework: setting it, seeing who has done it, and its debrief."""

from collections import Counter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from frontend.presenters import courses, questions, schema_forms
from frontend.presenters.links import site_address
from frontend.views.courses.access import for_teachers, for_teachers_of_assignment
from frontend.visitors import visitor_of
from games.catalog import entries, lesson_lookup
from games.catalog.models import Sequence
from games.courses.homework_plans import AssignmentStep
from games.courses.models import Activity, Course
from games.courses.queries.gradebook import gradebook
from games.courses.run_kinds.debrief import HomeworkDebriefs
from games.courses.services import assignments
from games.experiments import runs
from server_sim.lessons.questions import WrittenQuestion


@for_teachers
def new(request: HttpRequest, course: Course) -> HttpResponse:
    step = {"lesson": "no-punishment", "roles": ["A", "B"], "asks_lessons_questions": True}
    return _editor(request, course, {"spec": {"course": course.uid, "steps": [step]}})


@for_teachers_of_assignment
def edit(request: HttpRequest, assignment: Activity) -> HttpResponse:
    spec = assignments.settings_of(assignment)
    spec |= {k: courses.on_the_clock(spec[k], assignment.course) for k in ("opens_at", "due_at")}
    spec["steps"] = [step.to_json() for step in assignment.plan.steps]
    entry = {"id": assignment.uid, "spec": spec, "is_started": assignment.attempts.exists()}
    return _editor(request, assignment.course, entry, assignment)


def _editor(
    request: HttpRequest,
    course: Course,
    entry: dict[str, object],
    assignment: Activity | None = None,
) -> HttpResponse:
    teacher = visitor_of(request)
    forms = schema_forms.described(
        assignment=assignments.AssignmentSettings, step=AssignmentStep, question=WrittenQuestion
    )
    forms["lessons"] = [
        (
            row.slug,
            str(row),
            row.settings.get("has_administrator", True),
            bool(row.settings.get("live")),
        )
        for row in lesson_lookup.lessons_of(teacher)
    ]
    forms["sequences"] = [(row.slug, str(row)) for row in entries.visible(Sequence, teacher)]
    context = {"course": course, "assignment": assignment, "entry": entry, "forms": forms}
    return render(request, "pages/courses/assignment_edit.html", context)


@for_teachers_of_assignment
def progress(request: HttpRequest, assignment: Activity) -> HttpResponse:
    if (answer := request.POST.get("answer", "")[:15]).isdecimal():
        assignments.pick(assignment, int(answer), "is_picked" in request.POST)
        return HttpResponse(status=204)
    book = gradebook(assignment.course)
    at = [column.activity for column in book.columns].index(assignment)
    furthest = dict(
        assignment.attempts.filter(finished_at=None).values_list("student", "tasks_done")
    )
    rows = [(row.student, row.cells[at], furthest.get(row.student.pk)) for row in book.rows]
    counts: Counter[str] = Counter(cell.status for _student, cell, _done in rows)
    tallies = courses.homework_tallies(assignment)
    context = {
        "course": assignment.course,
        "assignment": assignment,
        "column": book.columns[at],
        "rows": [(*each, courses.STATUSES[each[1].status]) for each in rows],
        "counts": [(name, counts[key]) for key, name in courses.STATUSES.items() if counts[key]],
        "tasks": list(map(courses.task_in_words, assignment.plan.tasks)),
        "link": site_address(request) + reverse("homework", args=[assignment.uid]),
        "tallies": [
            tally.model_dump(mode="json") | {"written": list(questions.written(answers))}
            for tally, answers in tallies
        ],
    }
    return render(request, "pages/courses/assignment.html", context)


@for_teachers_of_assignment
def debrief(request: HttpRequest, assignment: Activity) -> HttpResponse:
    """As far as the homework had come when the page was opened."""
    awaited = assignment.debrief if "waiting" in request.GET else None
    run = awaited or assignments.debrief_run(assignment.pk)
    found = runs.result_of(run) if run.is_complete else HomeworkDebriefs()
    context = {
        "assignment": assignment,
        "run": run,
        "shown": courses.homework_slides(assignment, found)
        | {
            "title": assignment.title,
            "done": assignment.attempts.filter(number=1, finished_at__isnull=False).count(),
            "size": assignment.course.students.filter(has_left=False).count(),
        },
    }
    return render(request, "pages/courses/homework_debrief.html", context)


@require_POST
@for_teachers_of_assignment
def delete(request: HttpRequest, assignment: Activity) -> HttpResponse:
    assignments.delete(assignment, visitor_of(request))
    messages.success(request, _("“%(name)s” is deleted.") % {"name": assignment.title})
    return redirect("course", assignment.course.uid)
