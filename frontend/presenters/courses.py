"""A course's gradebook, homework and play, in the reader's language."""

from datetime import datetime
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy, ngettext

from frontend.presenters import debriefing, questions
from frontend.presenters.lessons import briefing, translated
from frontend.presenters.links import page_of_activity
from frontend.presenters.questions import Tally
from games.classroom.models import Player
from games.courses.homework_plans import Task
from games.courses.models import Activity, Course, HomeworkAnswer, Student
from games.courses.queries.gradebook import Cell, Gradebook
from games.courses.run_kinds.debrief import HomeworkDebriefs
from server_sim import story
from server_sim.lessons.questions import Kind

STATUSES = {
    "open": gettext_lazy("Not started"),
    "started": gettext_lazy("Started"),
    "done": gettext_lazy("Done"),
    "late": gettext_lazy("Done late"),
    "missing": gettext_lazy("Missing"),
    "excused": gettext_lazy("Excused"),
}
_IN_CLASS = STATUSES | {
    "open": gettext_lazy("Not held yet"),
    "done": gettext_lazy("Took part"),
    "missing": gettext_lazy("Absent"),
}


def status_in_words(activity: Activity, cell: Cell) -> str:
    return str((_IN_CLASS if activity.room_id else STATUSES)[cell.status])


def own_row(book: Gradebook) -> list[dict[str, Any]]:
    """Of a gradebook for one student."""
    return [
        {"column": column, "cell": cell, "status": status_in_words(column.activity, cell)}
        for column, cell in zip(book.columns, book.rows[0].cells, strict=True)
    ]


def gradebook_json(course: Course, book: Gradebook) -> dict[str, Any]:
    def cell(each: Cell) -> dict[str, Any]:
        shown = {"status": each.status, "points": each.points, "right": each.right}
        if (own := each.adjustment).pk:
            shown["adjustment"] = {
                "is_excused": own.is_excused,
                "points": own.points,
                "due_at": on_the_clock(own.due_at, course),
                "extra_attempts": own.extra_attempts,
            }  # type: ignore[assignment]
        return shown | {"is_dropped": True} if each.is_dropped else shown

    return {
        "activities": [
            {
                "id": str(each.activity.uid),
                "title": str(each.activity),
                "kind": "class" if each.activity.room_id else "assignment",
                "page": page_of_activity(each.activity),
                "due_at": on_the_clock(each.activity.due_at, course),
                "out_of": each.out_of,
                "quiz_count": each.quiz_count,
            }
            for each in book.columns
        ],
        "students": [
            {
                "id": row.student.pk,
                "name": row.student.name,
                "student_id": row.student.student_id,
                "points": row.points,
                "out_of": row.out_of,
                "percent": row.percent,
                "cells": list(map(cell, row.cells)),
            }
            for row in book.rows
        ],
    }


def on_the_clock(moment: datetime | None, course: Course) -> str | None:
    """As a field for a date and a time takes it."""
    return f"{moment.astimezone(course.zone):%Y-%m-%dT%H:%M}" if moment else None


def task_in_words(task: Task) -> str:
    if task.chapter:
        return gettext("Story: %(title)s") % {"title": story.TITLES[task.chapter].render(gettext)}
    if task.game:
        names = " / ".join(translated(each.name) for each in task.game.lessons)
        return gettext("Play “%(lesson)s” as %(role)s") % {"lesson": names, "role": task.game.role}
    count = len(task.asked.questions) if task.asked else 0
    words = ngettext("Answer %(count)s question", "Answer %(count)s questions", count)
    return words % {"count": count}


def homework_tallies(assignment: Activity) -> list[tuple[Tally, Any]]:
    """Of first attempts. Each comes with its answers, and one that is asked again appears once."""
    given = HomeworkAnswer.objects.filter(attempt__assignment=assignment, attempt__number=1)
    asked = [
        (question, given.filter(task=place, question=number))
        for place, task in enumerate(assignment.plan.tasks)
        for number, question in enumerate(task.asked.questions if task.asked else ())
    ]
    tallies = questions.paired([questions.tally(*each, reveals=True) for each in asked])
    return [
        (tally, answers)
        for (tally, is_last), (_question, answers) in zip(tallies, asked, strict=True)
        if is_last
    ]


def homework_slides(assignment: Activity, found: HomeworkDebriefs) -> dict[str, Any]:
    games = {task.game.number: task.game for task in assignment.plan.tasks if task.game}
    lessons = []
    for number, (treatments, debriefs) in found.lessons.items():
        played = [games[number].lessons[each - 1] for each in treatments]
        shown = debriefing.without_names(played, debriefs)
        lessons.append({"debrief": shown, "briefings": list(map(briefing, played))})
    tallies = (each for each, _answers in homework_tallies(assignment) if each.answered)
    return {
        "lessons": lessons,
        "tallies": [
            each.model_dump(mode="json")
            for each in tallies
            if each.picked or (each.options and each.kind != Kind.CHECK)
        ],
    }


def play_beside_theory(student: Student, only: Activity | None = None) -> list[dict[str, Any]]:
    """Their summary of each game, by activity."""
    found = []
    for activity in [only] if only else Activity.listed_in(student.course):
        if activity.room_id:
            players = Player.objects.filter(
                attendance__activity=activity, attendance__student=student
            )
        else:
            own = activity.attempts.filter(student=student)
            players = Player.objects.filter(game__attempt__in=own)
        told = list(map(debriefing.for_student, players))
        summaries = [each for one in told for each in reversed(one["summaries"])]
        if (is_pending := any(one["is_pending"] for one in told)) or summaries:
            found.append({"title": str(activity), "summaries": summaries, "is_pending": is_pending})
    return found


def page_for_a_student(activity: Activity) -> str:
    if activity.room:
        return reverse("join", args=[activity.room.code])
    return reverse("homework", args=[activity.uid])
