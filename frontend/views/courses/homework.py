"""A student doing homework. One address always shows whatever is next."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page

from frontend.forms.questions import AnswerForm
from frontend.presenters import courses, questions
from frontend.presenters.lessons import translated
from frontend.responses import reason_for
from frontend.views import story
from frontend.views.courses.access import to_sign_in
from frontend.visitors import student_in, visitor_of
from games.classroom import codes
from games.courses.models import Activity, Attempt, HomeworkAnswer, Student
from games.courses.queries.gradebook import gradebook
from games.courses.queries.recordings import has_recordings
from games.courses.queries.terms import Terms
from games.courses.services import homework
from server_sim.errors import RefusedError


@gzip_page
@never_cache
def page(request: HttpRequest, uid: UUID) -> HttpResponse:
    if (assignment := homework.assignment_with_id(uid)) is None:
        raise Http404
    if (student := student_in(request, assignment.course)) is None:
        return to_sign_in(request, assignment.course)
    if request.method == "POST":
        try:
            return _act(request, assignment, student) or redirect("homework", uid)
        except RefusedError as refusal:
            messages.error(request, reason_for(refusal))
    terms = Terms.of(assignment, student)
    context = {"assignment": assignment, "course": assignment.course, "terms": terms}
    context["typed"] = request.POST.get("text", "")
    if "feedback" in request.GET and (feedback := _feedback(terms)):
        return render(request, "pages/courses/homework_question.html", context | feedback)
    if attempt := terms.under_way:
        return _task(request, terms, attempt, context)
    context["personal_code"] = codes.spaced(student.personal_code)
    return render(request, "pages/courses/homework.html", context | _overview(terms))


def _act(request: HttpRequest, assignment: Activity, student: Student) -> HttpResponse | None:
    given = request.POST
    place = int(text) if (text := given.get("task", "")[:4]).isdecimal() else 0
    if "start" in given:
        homework.start(assignment, student)
    elif "read" in given:
        homework.finish_chapter(assignment, student, place)
    elif "against" in given:
        browser, is_wanted = visitor_of(request), given["against"] == "classmates"
        room = homework.open_game(assignment, student, place, browser, with_classmates=is_wanted)
        return redirect("play", room.uid) if room else None
    elif (form := AnswerForm(given)).is_valid():
        homework.answer(assignment, student, *form.answer())
        return redirect(f"{request.path}?feedback")
    return None


def _card(terms: Terms, attempt: Attempt, answer: HomeworkAnswer) -> dict[str, Any]:
    asked = terms.assignment.plan.tasks[answer.task].asked
    assert asked is not None
    question = asked.questions[answer.question]
    return questions.card(question, answer, reveals=homework.may_reveal(terms, attempt, question))


def _feedback(terms: Terms) -> dict[str, Any] | None:
    """On the answer that was given last, if there is anything to say of it yet."""
    attempt = terms.under_way or next(reversed(terms.finished), None)
    if not (attempt and (given := homework.answers_in(attempt))):
        return None
    card = _card(terms, attempt, given[-1])
    return {"feedback": card, "place": given[-1].task} if "right" in card else None


def _task(
    request: HttpRequest, terms: Terms, attempt: Attempt, context: dict[str, Any]
) -> HttpResponse:
    assignment, place = terms.assignment, attempt.tasks_done
    task, context = assignment.plan.tasks[place], context | {"place": place}
    if task.chapter:
        chapter = story.chapter_context(task.chapter, saved_as=f"homework {attempt.pk}")
        return render(request, "pages/story.html", context | chapter)
    if task.game:
        _treatment, lesson = homework.treatment_for(terms.student, task.game)
        game = homework.game_at(attempt, place)
        is_void = game is not None and homework.is_void(game)
        is_begun = game is not None and not is_void
        is_offered = assignment.offers_classmates and not is_begun
        context |= {
            "role": task.game.role,
            "name": translated(lesson.name),
            "minutes": lesson.minutes(practice=False),
            "is_begun": is_begun,
            "is_void": is_void,
            "has_classmates": is_offered and has_recordings(terms.student, lesson, task.game.role),
        }
        return render(request, "pages/courses/homework_game.html", context)
    assert task.asked is not None
    number = len(homework.answers_in(attempt, place))
    context["card"] = questions.card(task.asked.questions[number]) | {"place": number}
    context["count"] = len(task.asked.questions)
    return render(request, "pages/courses/homework_question.html", context)


def _overview(terms: Terms) -> dict[str, Any]:
    assignment = terms.assignment
    if not terms.has_opened:
        return {}
    tasks = assignment.plan.tasks
    # The names of all the treatments would tell what is being compared.
    shown = {
        "tasks": [
            _("A game") if t.game and t.game.lessons[1:] else courses.task_in_words(t)
            for t in tasks
        ]
    }
    if not terms.finished:
        return shown
    latest = terms.finished[-1]
    cards = [_card(terms, latest, each) for each in homework.answers_in(latest)]
    entries = courses.own_row(gradebook(assignment.course, terms.student))
    return shown | {
        "latest": latest,
        "entry": next(each for each in entries if each["column"].activity == assignment),
        "cards": cards,
        "played": courses.play_beside_theory(terms.student, assignment),
    }
