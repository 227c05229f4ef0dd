"""Questions in the reader's language: one for a student, or a class's answers counted."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Count, QuerySet
from django.utils.translation import gettext
from pydantic import BaseModel

from frontend.presenters.lessons import rendered
from games.classroom.models import BaseAnswer
from server_sim.lessons.questions import Kind, Question
from server_sim.lessons.questions.question import KINDS, MAX_REFLECTION_LENGTH

MAX_WRITTEN_SHOWN = 500


class Tally(BaseModel):
    """It names nobody. `before` has the counts from when the same question was first asked."""

    kind: Kind
    title: str
    text: str
    options: list[str]
    counts: list[int]
    answered: int
    before: list[int] | None = None
    right: list[int] = []
    explanation: str | None = None
    picked: list[str] = []


def card(
    question: Question, answer: BaseAnswer | None = None, *, reveals: bool = False
) -> dict[str, Any]:
    """For a student. Without `reveals`, it holds nothing about which answer is right."""
    options = rendered(question.options)
    shown = {
        "kind": question.kind,
        "title": _title(question),
        "text": question.text.render(gettext),
        "options": options,
        "story": question.story and question.story.render(gettext),
        "table": list(map(rendered, question.table)),
        "max_length": MAX_REFLECTION_LENGTH,
        "given": answer and (answer.text if answer.choice is None else options[answer.choice]),
    }
    if not (reveals and question.right):
        return shown
    return shown | {
        "is_right": bool(answer and answer.choice in question.right),
        "right": [options[at] for at in question.right],
        "explanation": question.explanation and question.explanation.render(gettext),
    }


def tally(question: Question, answers: QuerySet[Any], *, reveals: bool) -> Tally:
    """`answers` are those to this question. Who agrees to research is nobody else's business."""
    counts = dict(answers.order_by().values_list("choice").annotate(Count("pk")))
    options = [] if question.kind == Kind.CONSENT else rendered(question.options)
    found = Tally(
        kind=question.kind,
        title=_title(question),
        text=question.text.render(gettext),
        options=options,
        counts=[counts.get(at, 0) for at in range(len(options))],
        answered=sum(counts.values()),
    )
    if question.kind == Kind.REFLECTION:
        found.picked = list(
            answers.filter(is_picked=True).order_by("pk").values_list("text", flat=True)
        )
    if reveals:
        found.right = list(question.right)
        found.explanation = question.explanation.render(gettext) if question.explanation else None
    return found


def paired(tallies: Sequence[Tally]) -> list[tuple[Tally, bool]]:
    """A question that is asked again gets its first counts. Each comes with whether it is last."""
    subjects = [(each.text, *each.options) for each in tallies]
    for at, each in enumerate(tallies):
        if each.options and (first := subjects.index(subjects[at])) < at:
            each.before = tallies[first].counts
    return [
        (each, not each.options or subjects[at] not in subjects[at + 1 :])
        for at, each in enumerate(tallies)
    ]


def written(answers: QuerySet[Any]) -> Iterable[dict[str, Any]]:
    """For the teacher to pick from."""
    return (
        answers.exclude(text="")
        .order_by("pk")
        .values("id", "text", "is_picked")[:MAX_WRITTEN_SHOWN]
    )


def _title(question: Question) -> str:
    is_a_first_guess = question.kind == Kind.POLL and question.story
    return gettext("First guess") if is_a_first_guess else KINDS[question.kind].render(gettext)
