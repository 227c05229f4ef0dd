"""A question as a teacher writes it, and as it is stored once it is ready to be asked."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, WrapValidator, model_validator

from server_sim.errors import InputError, RefusedError
from server_sim.i18n import Phrase, Sentence, wording
from server_sim.i18n import phrase as _
from server_sim.lessons.lesson import MAX_STORY_LENGTH, Prose
from server_sim.schema import About, Keyword, Schema, WholeNumber

MAX_IN_A_STEP = 20
MAX_OPTIONS = 12
MAX_OPTION_LENGTH = 200
MAX_REFLECTION_LENGTH = 2000
AGREES = 0


class Kind(StrEnum):
    CHECK = "check"
    PREDICTION = "prediction"
    POLL = "poll"
    QUIZ = "quiz"
    REFLECTION = "reflection"
    CONSENT = "consent"


KINDS = {
    Kind.CHECK.value: _("Comprehension check"),
    Kind.PREDICTION.value: _("Prediction"),
    Kind.POLL.value: _("Poll"),
    Kind.QUIZ.value: _("Quiz"),
    Kind.REFLECTION.value: _("Reflection"),
    Kind.CONSENT.value: _("Consent to research"),
}


def _renderable(stored: Any, read: Any) -> Phrase:
    """An import may hold any template, and one with a field width could fill the memory."""

    def check(each: Phrase) -> None:
        if "%" in re.sub(r"%%|%\(\w+\)s", "", each.template):
            raise TypeError
        for value in each.values.values():
            if isinstance(value, Phrase):
                check(value)

    try:
        check(found := read(stored))
        found.render()
    except (AttributeError, KeyError, TypeError):
        raise InputError.because(_("is not a sentence from an export")) from None
    assert isinstance(found, Phrase)
    return found


_Text = Annotated[Sentence, WrapValidator(_renderable)]


class Question(BaseModel):
    """`right` has the place of each right option, since the theory may give a tie.

    `story` and `table` tell a student who has not played yet what the question is about.
    """

    kind: Kind
    text: _Text
    options: Annotated[tuple[_Text, ...], Field(max_length=MAX_OPTIONS)] = ()
    right: tuple[int, ...] = ()
    explanation: _Text | None = None
    story: _Text | None = None
    table: tuple[tuple[_Text, ...], ...] = ()

    @property
    def subject(self) -> tuple[str, ...]:
        """Two questions with the same subject are compared, as before and after."""
        return tuple(map(str, (self.text, *self.options)))

    def as_a_first_guess(self) -> "Question":
        """For asking before play. It is not marked, and gives nothing away."""
        return self.model_copy(update={"kind": Kind.POLL, "right": (), "explanation": None})

    def check_answer(self, choice: int | None, text: str) -> None:
        if self.kind != Kind.REFLECTION:
            if choice not in range(len(self.options)):
                raise RefusedError("illegal", _("Pick one of the answers."))
        elif not 0 < len(text) <= MAX_REFLECTION_LENGTH:
            cause = _("Write 1 to %(most)s characters.", most=MAX_REFLECTION_LENGTH)
            raise RefusedError("illegal", cause)

    def mark(self, choice: int | None) -> bool | None:
        """Whether it is right, for a question that counts in the gradebook."""
        return choice in self.right if self.kind == Kind.QUIZ else None


class Questions(BaseModel):
    """Those that are asked together."""

    version: Literal[1] = 1
    questions: Annotated[tuple[Question, ...], Field(min_length=1, max_length=MAX_IN_A_STEP)]

    @classmethod
    def of(cls, written: Iterable["WrittenQuestion"]) -> "Questions":
        return cls(questions=tuple(each.to_ask() for each in written))

    @property
    def quiz_count(self) -> int:
        return sum(each.kind == Kind.QUIZ for each in self.questions)


_Option = Annotated[Prose, Field(min_length=1, max_length=MAX_OPTION_LENGTH)]
_Long = Annotated[Prose, Field(max_length=MAX_STORY_LENGTH)]


class WrittenQuestion(Schema):
    """`right` is the number of the right option, from 1. Only a quiz is graded."""

    kind: Annotated[Kind, Keyword, About(_("Kind of question"), choices=KINDS)] = Kind.POLL
    text: Annotated[_Long, Field(min_length=1), About(_("Question"))]
    options: Annotated[tuple[_Option, ...], Field(max_length=MAX_OPTIONS)] = ()
    right: Annotated[WholeNumber, Field(ge=1)] | None = None
    explanation: Annotated[
        _Long, About(_("Explanation"), _("Students see it together with the right answer."))
    ] = ""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind in (Kind.REFLECTION, Kind.CONSENT):
            if self.options:
                raise InputError.because(
                    _("this kind of question has no answers to pick"), "options"
                )
        elif len(self.options) < 2:
            raise InputError.because(_("give at least two answers to pick from"), "options")
        if len(set(self.options)) < len(self.options):
            raise InputError.because(_("two of the answers are the same"), "options")
        if self.right is None and self.kind in (Kind.CHECK, Kind.QUIZ):
            raise InputError.because(_("mark the right answer"), "right")
        if self.right and (self.kind == Kind.POLL or self.right > len(self.options)):
            raise InputError.because(_("this question has no such right answer"), "right")
        return self

    def to_ask(self) -> Question:
        consent = (_("Yes, I agree"), _("No, leave my data out"))
        return Question(
            kind=self.kind,
            text=wording(self.text),
            options=consent if self.kind == Kind.CONSENT else tuple(map(wording, self.options)),
            right=(self.right - 1,) if self.right else (),
            explanation=wording(self.explanation) if self.explanation else None,
        )
