"""Finding a teacher's lessons, and what the solvers say of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from django.db import transaction

from games.accounts.models import Visitor
from games.catalog import entries, sequences
from games.catalog.models import Lesson, Sequence
from games.experiments import runs
from games.experiments.models import Run
from games.experiments.run_kinds import claim
from server_sim import lessons
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase as _

MINUTES_FOR_A_LESSONS_QUESTIONS = 4


@dataclass(frozen=True)
class ResolvedStep:
    """A step of a sequence, with its lessons as it plays them."""

    step: sequences.Step
    rows: list[Lesson]
    lessons: list[lessons.Lesson]

    @property
    def minutes(self) -> int:
        played = [each.minutes(practice=self.step.practice) for each in self.lessons]
        own = MINUTES_FOR_A_LESSONS_QUESTIONS * self.step.asks_lessons_questions
        return max(played, default=len(self.step.questions)) + own


def lessons_of(visitor: Visitor) -> list[Lesson]:
    """The shipped ones in the order of a course, and then the others."""
    order = {slug: at for at, slug in enumerate(lessons.shipped_lessons())}
    rows = entries.visible(Lesson, visitor).select_related("server", "heavy", "light")
    return sorted(rows.prefetch_related("levers"), key=lambda row: order.get(row.slug, len(order)))


def lesson_named(slug: str, visitor: Visitor, *place: str | int) -> Lesson:
    if (row := entries.visible(Lesson, visitor).filter(slug=slug).first()) is None:
        raise InputError.because(_("no lesson has this slug"), *place)
    return row


def playable(row: Lesson, **rules: object) -> lessons.Lesson:
    """With any of its rules that are given."""
    try:
        lesson = row.to_schema()
    except InputError as error:
        # Editing a server or a policy can break a lesson that links to it.
        cause = _(
            "The lesson needs mending in the admin, or a plugin that is not loaded: %(why)s.",
            why=error.problems[0].cause,
        )
        raise RefusedError("broken_lesson", cause) from None
    given = {key: value for key, value in rules.items() if value}
    try:
        return lesson.with_rules(**given) if given else lesson
    except InputError as error:
        cause = _("These levers do not fit the lesson: %(why)s.", why=error.problems[0].cause)
        raise RefusedError("unfit_levers", cause) from None


def resolve_steps(row: Sequence, visitor: Visitor) -> list[ResolvedStep]:
    return resolve(sequences.Sequence.parse(row.contents).steps, visitor)


def resolve(steps: Iterable[sequences.Step], visitor: Visitor) -> list[ResolvedStep]:
    by_slug = {each.slug: each for each in lessons_of(visitor)}
    stops = []
    for number, step in enumerate(steps, start=1):
        if not by_slug.keys() >= set(step.lessons):
            cause = _("Step %(number)s has a lesson that is gone, or is not yours.", number=number)
            raise RefusedError("no_lesson", cause)
        rows = [by_slug[slug] for slug in step.lessons]
        stops.append(
            ResolvedStep(step, rows, [playable(each, rounds=step.rounds) for each in rows])
        )
    return stops


@transaction.atomic
def claim_check(lesson_id: int) -> Run:
    """Started anew when the lesson's numbers have changed."""
    row = Lesson.objects.select_for_update(no_key=True).get(pk=lesson_id)
    lesson = playable(row)
    numbers = lessons.Lesson(claim=lesson.claim, rules=lesson.rules)
    run = runs.up_to_date(row.verdict, claim.KIND, numbers)
    Lesson.objects.filter(pk=row.pk).exclude(verdict=run).update(verdict=run)
    return run


def claim_status(row: Lesson) -> Literal["true", "false", "unchecked", "being checked"]:
    """A lesson that is as we ship it needs no check: our own tests hold its claim."""
    lesson = playable(row)
    shipped = lessons.shipped_lessons().values()
    if any((lesson.claim, lesson.rules) == (each.claim, each.rules) for each in shipped):
        return "true"
    if (run := claim_check(row.pk)).is_complete:
        return "true" if runs.result_of(run).holds else "false"
    return "unchecked" if run.finished_at else "being checked"
