"""Lessons one after another, for one class."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase as _
from server_sim.lessons import Lesson
from server_sim.lessons.lesson import MAX_STORY_LENGTH, Prose
from server_sim.lessons.questions import MAX_IN_A_STEP, WrittenQuestion
from server_sim.play.rules import MAX_ROUNDS
from server_sim.schema import About, FirstVersion, Keyword, Name, Schema, WholeNumber

MAX_TREATMENTS = 4
MAX_STEPS = 20

_Note = Annotated[Prose, Field(max_length=MAX_STORY_LENGTH)]

AsksLessonsQuestions = Annotated[
    bool,
    About(
        _("Ask the lesson’s own questions"),
        _("A few questions before the lesson, and a short quiz after it."),
    ),
]


class Arrangement(Schema):
    """How a class goes into a lesson from the one before."""

    groups: Annotated[
        Literal["keep", "shuffle"],
        Keyword,
        About(_("Groups"), choices={"keep": _("Keep the groups"), "shuffle": _("Shuffle them")}),
    ] = "keep"
    rotate_roles: Annotated[bool, About(_("Rotate the roles"))] = False
    practice: Annotated[bool, About(_("Start with a practice round"))] = False
    chat: Annotated[bool, About(_("Turn the chat on"))] = False


class Step(Arrangement):
    """It has either `lessons` or `questions`.

    With several lessons, by their slugs, each group is drawn one of them as its treatment.
    """

    lessons: Annotated[tuple[Name, ...], Field(max_length=MAX_TREATMENTS)] = ()
    questions: Annotated[tuple[WrittenQuestion, ...], Field(max_length=MAX_IN_A_STEP)] = ()
    asks_lessons_questions: AsksLessonsQuestions = False
    rounds: Annotated[
        Annotated[WholeNumber, Field(ge=1, le=MAX_ROUNDS)] | None,
        About(_("Rounds"), _("Empty: as the lesson says.")),
    ] = None
    talk_minutes: Annotated[
        WholeNumber, Field(ge=0, le=600), About(_("Minutes to talk afterwards"))
    ] = 5
    note: Annotated[_Note, About(_("Note for the teacher"))] = ""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if bool(self.lessons) == bool(self.questions):
            raise InputError.because(_("a step needs either a lesson or questions"))
        if self.asks_lessons_questions and len(self.lessons) != 1:
            cause = _("needs one lesson alone, since the questions would give treatments away")
            raise InputError.because(cause, "asks_lessons_questions")
        return self


def check_go_together(lessons: list[Lesson]) -> None:
    """Whether they can be played side by side, as treatments."""
    lives = [each.rules.live for each in lessons]
    clocks = {live and (live.seconds, live.ticks_per_second) for live in lives}
    if len(lessons) > 1 and (len(clocks) > 1 or any(live and live.whole_class for live in lives)):
        cause = _(
            "A lesson in real time can only be compared with another of the same length, in which "
            "each group has its own server."
        )
        raise RefusedError("unfit_treatments", cause)


class Sequence(Schema):
    version: FirstVersion = 1
    introduction: Annotated[_Note, About(_("Introduction"), _("For the teacher."))] = ""
    opening_minutes: Annotated[
        WholeNumber, Field(ge=0, le=600), About(_("Minutes to join and to introduce it"))
    ] = 5
    steps: Annotated[tuple[Step, ...], Field(min_length=1, max_length=MAX_STEPS)]

    @model_validator(mode="after")
    def _has_a_lesson(self) -> Self:
        if not any(step.lessons for step in self.steps):
            raise InputError.because(_("a sequence needs at least one lesson"), "steps")
        return self
