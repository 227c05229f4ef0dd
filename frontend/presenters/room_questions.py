"""A room's questions, for the console, the projector and the debrief."""

from collections.abc import Iterator
from typing import Any

from frontend.presenters import questions
from frontend.presenters.lessons import translated
from frontend.presenters.questions import Tally
from games.classroom.models import Part, QuestionSet, Room
from games.classroom.queries import question_sets
from games.classroom.services.questions.answering import may_reveal
from server_sim.lessons.questions import Kind


def for_console(room: Room, part: Part) -> dict[str, Any]:
    following, shown = question_sets.due(room).first(), question_sets.on_screen(room)
    lessons = part.setup.lessons if part.ended_at else ()
    return {
        "next": len(following.asked.questions) if following else 0,
        "to_discuss": [translated(each) for lesson in lessons for each in lesson.questions],
        "shown": shown
        and {
            "is_closed": shown.closed_at is not None,
            "count": len(shown.asked.questions),
            "done": _count_done(shown),
            "has_answers": any(
                q.right and q.kind != Kind.PREDICTION for q in shown.asked.questions
            ),
            "written": list(questions.written(shown.answers.all())),
        },
    }


def for_projector(room: Room) -> dict[str, Any] | None:
    if (shown := question_sets.on_screen(room)) is None:
        return None
    tallies = [tally for row, tally, _is_last in _tallies(room) if row == shown]
    # The first guesses would sway those who are still answering.
    unpaired = {} if shown.closed_at else {"before": None}
    return {
        "asking": room.asking,
        "done": _count_done(shown),
        "tallies": [each.model_copy(update=unpaired).model_dump(mode="json") for each in tallies],
    }


def asked_in(room: Room) -> list[Tally]:
    return [tally for _row, tally, _is_last in _tallies(room)]


def asked_about(part: Part) -> list[dict[str, Any]]:
    """For its debrief. A question that was asked again appears once, with both counts."""
    own = (t for row, t, is_last in _tallies(part.room) if row.part_id == part.pk and is_last)
    return [
        each.model_dump(mode="json") for each in own if each.answered and each.kind != Kind.CONSENT
    ]


def beliefs_about(part: Part) -> list[dict[str, Any]]:
    """For the slides after the lesson."""
    return [each for each in asked_about(part) if each["before"] or each["kind"] == Kind.PREDICTION]


def _tallies(room: Room) -> Iterator[tuple[QuestionSet, Tally, bool]]:
    asked = [
        (row, place, question)
        for row in room.question_sets.exclude(opened_at=None).select_related("part")
        for place, question in enumerate(row.asked.questions)
    ]
    tallies = [
        questions.tally(
            question,
            row.answers.filter(question=place),
            reveals=row.closed_at is not None and may_reveal(row, question),
        )
        for row, place, question in asked
    ]
    for (row, _place, _question), pair in zip(asked, questions.paired(tallies), strict=True):
        yield row, *pair


def _count_done(shown: QuestionSet) -> int:
    return shown.answers.filter(question=len(shown.asked.questions) - 1).count()
