"""Setting homework, and adjusting it for one student."""

from datetime import datetime
from typing import Annotated, Any

from django.db import transaction
from django.db.models import Count, Max
from django.utils import timezone
from pydantic import Field

from games.accounts.models import Visitor
from games.catalog.sequences import MAX_STEPS
from games.classroom.models import Player, Room
from games.classroom.services.rooms.deleting import purge_all, release_browsers
from games.courses.homework_plans import AssignmentStep
from games.courses.local_time import in_utc
from games.courses.models import Activity, Adjustment, Course, HomeworkAnswer, Student
from games.courses.run_kinds import debrief
from games.courses.services import courses, planning
from games.experiments import runs
from games.experiments.models import Run
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase as _
from server_sim.lessons.lesson import MAX_STORY_LENGTH, Prose
from server_sim.play.hints import Hints
from server_sim.schema import About, Keyword, Name, Number, Schema, WholeNumber

MAX_ATTEMPTS = 10

_HINTS = {
    Hints.NONE.value: _("None"),
    Hints.EFFECTS.value: _("Physical effects: cores and memory"),
    Hints.POINTS.value: _("Points"),
}


class AssignmentSettings(courses.Weights):
    """A time with no offset is read in the course's time zone."""

    title: Annotated[Name, About(_("Title"))]
    instructions: Annotated[
        Prose, Field(max_length=MAX_STORY_LENGTH), About(_("Instructions for the students"))
    ] = ""
    opens_at: Annotated[
        datetime | None, About(_("Opens"), _("Leave it empty to open at once."))
    ] = None
    due_at: Annotated[datetime | None, About(_("Due"), _("Leave it empty for no deadline."))] = None
    attempts_allowed: Annotated[
        WholeNumber,
        Field(ge=1, le=MAX_ATTEMPTS),
        About(_("Attempts"), _("The best one counts. Quiz answers are shown in the last one.")),
    ] = 1
    accepts_late_work: Annotated[bool, About(_("Accept late work"))] = True
    late_penalty: Annotated[
        Number, Field(ge=0, le=100), About(_("Percent taken off for late work"))
    ] = 0
    holds_answers: Annotated[bool, About(_("Show no quiz answers until it is due"))] = False
    offers_classmates: Annotated[
        bool,
        About(
            _("Offer the recorded strategies of classmates"),
            _("A student can pick those as opponents instead of bots. No names are shown."),
        ),
    ] = True
    hints: Annotated[Hints, Keyword, About(_("Hints before a move"), choices=_HINTS)] = (
        Hints.EFFECTS
    )


class AssignmentSpec(AssignmentSettings):
    steps: Annotated[tuple[AssignmentStep, ...], Field(min_length=1, max_length=MAX_STEPS)]


class AdjustmentSpec(Schema):
    """`points` override the computed ones, and `due_at` is an extension."""

    is_excused: bool = False
    points: Annotated[Number, Field(ge=0, le=10_000)] | None = None
    due_at: datetime | None = None
    extra_attempts: Annotated[WholeNumber, Field(ge=0, le=MAX_ATTEMPTS)] = 0


def settings_of(activity: Activity) -> dict[str, Any]:
    return {key: getattr(activity, key) for key in AssignmentSettings.model_fields}


def save(assignment: Activity, spec: AssignmentSpec, teacher: Visitor) -> Activity:
    """`assignment` may be new. Its steps are fixed once a student has started."""
    zone = assignment.course.zone
    opens_at = in_utc(spec.opens_at, zone, "opens_at") or timezone.now()
    if (due_at := in_utc(spec.due_at, zone, "due_at")) and due_at <= opens_at:
        raise InputError.because(_("must be after it opens"), "due_at")
    if spec.holds_answers and not due_at:
        raise InputError.because(_("needs a time when it is due"), "holds_answers")
    has_new_steps = not assignment.pk or spec.steps != assignment.plan.steps
    if has_new_steps:
        assignment.set_plan(planning.plan_for(spec.steps, teacher))
    settings = spec.model_dump(mode="json", include=set(AssignmentSettings.model_fields))
    vars(assignment).update(settings, opens_at=opens_at, due_at=due_at)
    with transaction.atomic():
        course = courses.lock(assignment.course_id)
        if not assignment.pk:
            courses.check_has_room_for_an_activity(course)
        elif has_new_steps and assignment.attempts.exists():
            raise InputError.because(_("cannot be changed, since students have started"), "steps")
        assignment.save()
        Course.mark_grades_changed(course.pk)
    return assignment


def delete(assignment: Activity, teacher: Visitor) -> None:
    """With all that students have done of it."""
    if assignment.attempts.exists() and not assignment.course.is_owned_by(teacher):
        cause = _("Students have started it, so only the course’s owner can delete it.")
        raise RefusedError("started", cause)
    with transaction.atomic():
        rooms = Room.objects.filter(game__attempt__assignment=assignment)
        for_purging = list(rooms.values_list("pk", flat=True))
        release_browsers(Player.objects.filter(room__in=rooms))
        rooms.update(is_hidden=True)
        assignment.delete()
    purge_all(Room.objects.filter(pk__in=for_purging))


def adjust(activity: Activity, student: Student, spec: AdjustmentSpec) -> None:
    due_at = in_utc(spec.due_at, activity.course.zone, "due_at")
    if due_at and not (activity.due_at and due_at > activity.due_at):
        raise InputError.because(_("must be later than it is due for everyone"), "due_at")
    Adjustment.objects.update_or_create(
        activity=activity, student=student, defaults=dict(spec) | {"due_at": due_at}
    )
    Course.mark_grades_changed(activity.course_id)


def pick(assignment: Activity, answer_id: int, is_picked: bool) -> None:
    """For the debrief's slides."""
    written = HomeworkAnswer.objects.filter(attempt__assignment=assignment).exclude(text="")
    if not written.filter(pk=answer_id).update(is_picked=is_picked):
        raise RefusedError("gone", _("That answer has been deleted."))


@transaction.atomic
def debrief_run(assignment_id: int) -> Run:
    """Started anew when more games have been played."""
    row = Activity.objects.select_for_update(no_key=True).get(pk=assignment_id)
    played = debrief.counted_games(row.pk).aggregate(games=Count("pk"), latest=Max("pk", default=0))
    parameters = debrief.HomeworkParameters(assignment=row.pk, **played)
    run = runs.up_to_date(row.debrief, debrief.KIND, parameters)
    Activity.objects.filter(pk=row.pk).exclude(debrief=run).update(debrief=run)
    return run
