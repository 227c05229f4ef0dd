"""Making a course, and giving it teachers and classes."""

from datetime import datetime
from typing import Annotated

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from pydantic import AfterValidator, Field

from games.accounts.models import Visitor
from games.classroom.models import Room
from games.classroom.realtime import notify
from games.classroom.services.rooms.privacy import teacher_named
from games.courses import local_time
from games.courses.models import Activity, Course
from games.labels.models import MAX_NOTE_LENGTH
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.lessons.lesson import Prose
from server_sim.schema import About, Name, Number, Schema, WholeNumber

MAX_COURSES = 500
MAX_ACTIVITIES = 200

Points = Annotated[Number, Field(ge=0, le=1000)]


class CourseSettings(Schema):
    """`note` is for the teachers alone."""

    title: Name
    time_zone: Annotated[str, Field(max_length=64), AfterValidator(local_time.known_zone)] = "UTC"
    enrolment: Course.Enrolment = Course.Enrolment.OPEN
    drop_lowest: Annotated[WholeNumber, Field(ge=0, le=MAX_ACTIVITIES)] = 0
    note: Annotated[Prose, Field(max_length=MAX_NOTE_LENGTH)] = ""

    @classmethod
    def of(cls, course: Course) -> "CourseSettings":
        return cls.parse({key: getattr(course, key) for key in cls.model_fields})


class Weights(Schema):
    participation_points: Annotated[Points, About(_("Points for taking part"))] = 5
    quiz_points: Annotated[
        Points, About(_("Points for the quiz"), _("They count only if there are quiz questions."))
    ] = 5
    game_points: Annotated[
        Points,
        About(
            _("Points for playing well"),
            _("Best left at 0: draws and opponents differ, and the games reward selfishness."),
        ),
    ] = 0


def create(teacher: Visitor, settings: CourseSettings, **more: object) -> Course:
    if not teacher.user_id:
        raise RefusedError("sign_in", _("Sign in as a teacher to make your own."))
    if Course.objects.filter(owner=teacher.user_id).count() >= MAX_COURSES:
        cause = _("You have %(most)s of these. Delete one first.", most=MAX_COURSES)
        raise RefusedError("too_many", cause)
    code = Course.unused_code()
    return Course.objects.create(owner_id=teacher.user_id, code=code, **settings.to_json(), **more)


def configure(course: Course, settings: CourseSettings) -> None:
    """A new time zone changes how times are shown and typed, and moves no deadline."""
    for key, value in settings.to_json().items():
        setattr(course, key, value)
    course.save(update_fields=[*CourseSettings.model_fields, "search_text"])


def lock(course_id: int) -> Course:
    """For a change of its roster or its activities. It is taken before any room's lock."""
    course = Course.objects.select_for_update(no_key=True).get(pk=course_id)
    if course.is_anonymised:
        raise RefusedError("anonymised", _("This course has ended, and is anonymised."))
    return course


def check_has_room_for_an_activity(course: Course) -> None:
    if course.activities.count() >= MAX_ACTIVITIES:
        cause = _("A course has at most %(most)s classes and assignments.", most=MAX_ACTIVITIES)
        raise RefusedError("too_many", cause)


@transaction.atomic
def add_room(course: Course, room: Room, planned_at: datetime | None = None) -> Activity:
    """The room is new. It passes to the course's owner, and all its teachers can run it."""
    check_has_room_for_an_activity(lock(course.pk))
    room.owner_id, room.is_in_course, room.asks_student_id = course.owner_id, True, False
    room.save(update_fields=["owner", "is_in_course", "asks_student_id"])
    room.co_teachers.set(course.co_teachers.all())
    return course.activities.create(room=room, opens_at=planned_at or timezone.now())


def configure_class(activity: Activity, weights: Weights, planned_at: datetime) -> None:
    Activity.objects.filter(pk=activity.pk).update(**weights.to_json(), opens_at=planned_at)
    Course.mark_grades_changed(activity.course_id)


def add_teacher_named(course: Course, username: str) -> None:
    add_teacher(course, teacher_named(username))


@transaction.atomic
def add_teacher(course: Course, teacher: User) -> None:
    if teacher.pk != course.owner_id:
        course.co_teachers.add(teacher)
        teacher.rooms_co_taught.add(*Room.objects.filter(activity__course=course))


@transaction.atomic
def remove_teacher(course: Course, username: str) -> None:
    rooms = Room.objects.filter(activity__course=course)
    for teacher in course.co_teachers.filter(username=username.replace("\0", "")):
        course.co_teachers.remove(teacher)
        teacher.rooms_co_taught.remove(*rooms)
    for room in rooms:
        notify.room_changed(room.pk)
