"""Turning an assignment's steps into the tasks that a student does one by one."""

from collections.abc import Iterator, Sequence
from itertools import count

from games.accounts.models import Visitor
from games.catalog import entries, lesson_lookup
from games.catalog import models as catalog
from games.classroom.services.rooms.creating import seed_for
from games.courses.homework_plans import MAX_TASKS, AssignmentStep, GameTask, HomeworkPlan, Task
from server_sim import story
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase as _
from server_sim.lessons import Lesson
from server_sim.lessons.questions import Questions, questions_around
from server_sim.play.choices import Role


def plan_for(steps: Sequence[AssignmentStep], teacher: Visitor) -> HomeworkPlan:
    tasks: list[Task] = []
    numbers = count(1)
    for at, step in enumerate(steps):
        try:
            tasks += _tasks_of(step, teacher, numbers)
        except RefusedError as refusal:
            raise InputError.because(refusal.reason, "steps", at) from None
        except InputError as error:
            raise InputError.because(error.problems[0].cause, "steps", at) from None
        if len(tasks) > MAX_TASKS:
            cause = _("come to more than %(most)s screens; split the assignment", most=MAX_TASKS)
            raise InputError.because(cause, "steps")
    return HomeworkPlan(steps=tuple(steps), tasks=tuple(tasks))


def _tasks_of(step: AssignmentStep, teacher: Visitor, numbers: Iterator[int]) -> Iterator[Task]:
    if step.story:
        yield from (Task(chapter=slug) for slug in story.TITLES)
    elif step.questions:
        yield Task(asked=Questions.of(step.questions))
    elif step.lesson:
        row = lesson_lookup.lesson_named(step.lesson, teacher)
        lesson = lesson_lookup.playable(row, rounds=step.rounds)
        if lacking := [role for role in step.roles if role not in lesson.rules.seats]:
            raise RefusedError(
                "no_seat", _("This lesson has no seat for %(role)s.", role=lacking[0].value)
            )
        yield from _games([lesson], step.roles, step.asks_lessons_questions, next(numbers))
    else:
        yield from _tasks_of_sequence(step, teacher, numbers)


def _tasks_of_sequence(
    step: AssignmentStep, teacher: Visitor, numbers: Iterator[int]
) -> Iterator[Task]:
    """Each lesson is played in one role, which moves on where the sequence rotates the roles."""
    sequence = entries.visible(catalog.Sequence, teacher).filter(slug=step.sequence).first()
    if sequence is None:
        raise InputError.because(_("no sequence has this slug"))
    role, is_first = step.roles[0], True
    for stop in lesson_lookup.resolve_steps(sequence, teacher):
        if stop.step.questions:
            yield Task(asked=Questions.of(stop.step.questions))
            continue
        roles = [r for r in Role if all(r in each.rules.seats for each in stop.lessons)]
        turns = stop.step.rotate_roles and not is_first
        role = roles[(roles.index(role) + turns) % len(roles)] if role in roles else Role.A
        asks = step.asks_lessons_questions or stop.step.asks_lessons_questions
        yield from _games(stop.lessons, [role], asks and len(stop.lessons) == 1, next(numbers))
        is_first = False


def _games(lessons: list[Lesson], roles: Sequence[Role], asks: bool, number: int) -> Iterator[Task]:
    """In real time, the roles share their draws, since one debrief replays them all."""
    seed = seed_for([lessons])
    games = [
        GameTask(
            number=number,
            lessons=tuple(lessons),
            role=role,
            seed=seed if lessons[0].rules.live else seed_for([lessons]),
        )
        for role in dict.fromkeys(roles)
    ]
    around = [Task(asked=each) for each in questions_around(lessons[0])] if asks else []
    yield from (*around[:1], *(Task(game=each) for each in games), *around[1:])
