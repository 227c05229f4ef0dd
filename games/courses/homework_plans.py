"""An assignment's steps as a teacher writes them, and the tasks that they come to."""

from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from games.catalog.sequences import MAX_STEPS, MAX_TREATMENTS, AsksLessonsQuestions
from server_sim import story
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.lessons import Lesson
from server_sim.lessons.questions import MAX_IN_A_STEP, Questions, WrittenQuestion
from server_sim.play.choices import Role
from server_sim.play.rules import MAX_ROUNDS
from server_sim.schema import About, Name, Schema, WholeNumber

MAX_TASKS = 100


class AssignmentStep(Schema):
    """One of: the `story`, a `lesson` in each of its `roles`, a `sequence`, or `questions`."""

    story: bool = False
    lesson: Name | None = None
    sequence: Name | None = None
    questions: Annotated[tuple[WrittenQuestion, ...], Field(max_length=MAX_IN_A_STEP)] = ()
    roles: Annotated[tuple[Role, ...], Field(min_length=1, max_length=len(Role))] = (Role.A,)
    rounds: Annotated[
        Annotated[WholeNumber, Field(ge=1, le=MAX_ROUNDS)] | None,
        About(_("Rounds"), _("Empty: as the lesson says.")),
    ] = None
    asks_lessons_questions: AsksLessonsQuestions = False

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(map(bool, (self.story, self.lesson, self.sequence, self.questions))) != 1:
            raise InputError.because(_("a step is the story, a lesson, a sequence or questions"))
        if self.rounds and not self.lesson:
            raise InputError.because(_("can be set only for a lesson"), "rounds")
        return self


def _known_chapter(slug: str) -> str:
    if slug not in story.TITLES:
        raise InputError.because(_("the story has no such chapter"))
    return slug


class GameTask(BaseModel):
    """The games with the same `number` are one lesson in several roles, and share a debrief.

    With several `lessons`, each student is drawn one.
    """

    number: int
    lessons: Annotated[tuple[Lesson, ...], Field(min_length=1, max_length=MAX_TREATMENTS)]
    role: Role
    seed: Annotated[int, Field(ge=0, lt=2**62)]


class Task(BaseModel):
    """One screen of homework: a chapter of the story, a game, or some questions."""

    chapter: Annotated[str, AfterValidator(_known_chapter)] | None = None
    game: GameTask | None = None
    asked: Questions | None = None


class HomeworkPlan(BaseModel):
    """The tasks have their own copies of the lessons, so a later edit changes no homework."""

    version: Literal[1] = 1
    steps: Annotated[tuple[AssignmentStep, ...], Field(min_length=1, max_length=MAX_STEPS)]
    tasks: Annotated[tuple[Task, ...], Field(min_length=1, max_length=MAX_TASKS)]

    @property
    def quiz_count(self) -> int:
        return sum(task.asked.quiz_count for task in self.tasks if task.asked)


@lru_cache(maxsize=64)
def parse_plan(stored: str) -> HomeworkPlan:
    return HomeworkPlan.model_validate_json(stored)
