"""A whole course as a JSON export, and back. Personal codes and links to a platform stay out."""

from typing import Annotated, Literal, TypeVar
from uuid import UUID, uuid4

from django.utils import timezone
from pydantic import AwareDatetime, BaseModel, ConfigDict, FailFast, Field

from games.accounts.models import Visitor
from games.classroom.exports import archive as rooms
from games.classroom.exports import rounds
from games.classroom.exports.answers import ArchivedAnswer
from games.classroom.models import Room
from games.classroom.services.rooms import creating, plans
from games.core.batches import insert_in_batches
from games.courses.homework_plans import HomeworkPlan
from games.courses.models import (
    Activity,
    Adjustment,
    Attempt,
    Attendance,
    Course,
    HomeworkAnswer,
    Student,
)
from games.courses.roster_files import MAX_STUDENTS, RosterEntry
from games.courses.run_kinds.deletion import purge
from games.courses.services import courses, roster
from games.courses.services.assignments import AdjustmentSpec, AssignmentSettings, settings_of
from games.exports.archive import Archive
from server_sim.progress import Progress, unwatched

_Entry = TypeVar("_Entry")
_Many = Annotated[list[_Entry], FailFast()]
_Small = Annotated[int, Field(ge=0, le=1000)]


class _Student(BaseModel):
    id: int
    entry: RosterEntry
    has_left: bool
    consents: bool | None
    signed_in_at: AwareDatetime | None


class _Answer(ArchivedAnswer):
    task: _Small


class _Attempt(BaseModel):
    """A game that was under way is left out, and is begun again after an import."""

    model_config = ConfigDict(from_attributes=True)

    student_id: int
    number: _Small
    tasks_done: _Small
    started_at: AwareDatetime
    finished_at: AwareDatetime | None
    given: _Many[_Answer] = []
    # Each with its task and its treatment.
    played: _Many[tuple[_Small, _Small, rooms.RoomArchive]] = []


class _Activity(BaseModel):
    """An assignment has a `plan`. A class has a `room` or, if it has not begun, a `room_plan`."""

    settings: AssignmentSettings
    link_key: UUID
    adjustments: dict[int, AdjustmentSpec]
    plan: HomeworkPlan | None = None
    attempts: _Many[_Attempt] = []
    room: rooms.RoomArchive | None = None
    room_plan: plans.RoomPlan | None = None
    # The id of each player's student.
    attendance: dict[int, int] = {}


class CourseArchive(Archive):
    type: Literal["course"] = "course"
    settings: courses.CourseSettings
    is_anonymised: bool
    students: Annotated[_Many[_Student], Field(max_length=MAX_STUDENTS)]
    activities: Annotated[_Many[_Activity], Field(max_length=courses.MAX_ACTIVITIES)]


def archive_of(course: Course) -> CourseArchive:
    return CourseArchive(
        **Archive.heading(course, for_others=False),
        settings=courses.CourseSettings.of(course),
        is_anonymised=course.is_anonymised,
        students=[
            _Student.model_validate(vars(each) | {"entry": entry_of(each)})
            for each in course.students.all()
        ],
        activities=list(map(_activity, Activity.listed_in(course))),
    )


def entry_of(student: Student) -> RosterEntry:
    return RosterEntry.model_construct(**{k: getattr(student, k) for k in RosterEntry.model_fields})


def _activity(activity: Activity) -> _Activity:
    found = _Activity(
        settings=AssignmentSettings.parse(settings_of(activity) | {"title": str(activity)}),
        link_key=activity.link_key,
        adjustments={
            each.student_id: AdjustmentSpec.model_validate(each, from_attributes=True)
            for each in activity.adjustments.all()
        },
    )
    if activity.room is None:
        found.plan = activity.plan
        found.attempts = list(map(_attempt, activity.attempts.order_by("pk")))
    elif _has_begun(activity.room):
        found.room = _room(activity.room)
        found.attendance = dict(activity.attendances.values_list("player", "student"))
    else:
        found.room_plan = plans.plan_of(activity.room)
    return found


def _has_begun(room: Room) -> bool:
    asked = room.question_sets.exclude(opened_at=None)
    return room.parts.exclude(started_at=None).exists() or asked.exists()


def _attempt(attempt: Attempt) -> _Attempt:
    found = _Attempt.model_validate(attempt)
    found.given = list(map(_Answer.model_validate, attempt.answers.order_by("pk")))
    games = attempt.games.filter(task__lt=attempt.tasks_done).select_related("room")
    found.played = [(each.task, each.treatment, _room(each.room)) for each in games]
    return found


def _room(room: Room) -> rooms.RoomArchive:
    return rooms.archive_of(room, rounds.nicknames(room, for_others=False), for_others=False)


def restore(owner: Visitor, document: object, uid: UUID, progress: Progress) -> Course:
    """The course is hidden until it is whole, and removed if that fails."""
    archive = CourseArchive.model_validate(document)
    for left_by_a_dead_worker in Course.objects.filter(uid=uid, is_hidden=True):
        purge(left_by_a_dead_worker)
    times = {"created_at": archive.created_at, "imported_at": timezone.now()}
    course = courses.create(owner, archive.settings, uid=uid, is_hidden=True, **times)
    try:
        made = [roster.new_student(course, each.entry) for each in archive.students]
        for student, each in zip(made, archive.students, strict=True):
            student.has_left, student.consents = each.has_left, each.consents
            student.signed_in_at = each.signed_in_at
        stored = insert_in_batches(Student, made)
        students = {old.id: new for old, new in zip(archive.students, stored, strict=True)}
        for at, activity in enumerate(archive.activities):
            progress(at / len(archive.activities))
            _restore_activity(course, activity, students)
    except Exception:
        purge(course)
        raise
    Course.objects.filter(pk=course.pk).update(is_hidden=False, is_anonymised=archive.is_anonymised)
    return Course.objects.get(pk=course.pk)


def _restore_activity(course: Course, archived: _Activity, students: dict[int, Student]) -> None:
    owner = Visitor("", course.owner_id)
    if archived.room:
        activity = courses.add_room(course, rooms.restore(owner, archived.room, uuid4(), unwatched))
        assert activity.room is not None
        players = zip(archived.room.players, activity.room.players.all(), strict=True)
        Attendance.objects.bulk_create(
            Attendance(activity=activity, player=new, student=students[archived.attendance[old.id]])
            for old, new in players
            if old.id in archived.attendance
        )
    elif archived.room_plan:
        activity = courses.add_room(course, creating.from_plan(owner, archived.room_plan))
    elif archived.plan:
        activity = Activity(course=course)
        activity.set_plan(archived.plan)
    else:
        raise LookupError
    times = archived.settings.model_dump(include={"opens_at", "due_at"})
    vars(activity).update(archived.settings.to_json() | times, link_key=archived.link_key)
    activity.save()
    Adjustment.objects.bulk_create(
        Adjustment(activity=activity, student=students[who], **dict(spec))
        for who, spec in archived.adjustments.items()
    )
    for attempt in archived.attempts:
        _restore_attempt(activity, students[attempt.student_id], attempt)


def _restore_attempt(assignment: Activity, student: Student, archived: _Attempt) -> None:
    tasks, answers = assignment.plan.tasks, []
    if archived.tasks_done > len(tasks) - (archived.finished_at is None):
        raise LookupError
    columns = archived.model_dump(include={"number", "tasks_done", "started_at", "finished_at"})
    attempt = Attempt(assignment=assignment, student=student, **columns)
    for each in archived.given:
        if (asked := tasks[each.task].asked) is None:
            raise LookupError
        answers.append(HomeworkAnswer(attempt=attempt, task=each.task, **each.columns(asked)))
    attempt.right_answers = sum(bool(each.is_right) for each in answers)
    attempt.save()
    HomeworkAnswer.objects.bulk_create(answers)
    for task, treatment, game in archived.played:
        if not (game.is_solo and len(game.players) == 1 and tasks[task].game):
            raise LookupError
        room = rooms.restore(Visitor(""), game, uuid4(), unwatched)
        attempt.games.create(task=task, treatment=treatment, room=room, player=room.players.get())
        Room.objects.filter(pk=room.pk).update(is_in_course=True)
