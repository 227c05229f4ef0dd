"""Erasing a student, anonymising a course, and deleting one."""

from django.db import transaction
from django.utils.translation import gettext

from games.classroom.models import Player, Room
from games.classroom.services.rooms import controls
from games.classroom.services.rooms import privacy as rooms
from games.classroom.services.rooms.deleting import purge_all, release_browsers
from games.core.batches import delete_in_batches
from games.core.wal_checkpoint import truncate_wal
from games.courses.models import Course, HomeworkAnswer, Student
from games.courses.models.courses import new_personal_code
from games.courses.roster_files import RosterEntry
from games.courses.run_kinds import deletion
from games.experiments import runs
from games.experiments.models import Run
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _


def erase(student: Student) -> None:
    """All goes but their moves in class, which their groups' games rest on. Those lose the name."""
    with transaction.atomic():
        for player in Player.objects.filter(attendance__student=student).order_by("room"):
            rooms.forget_one(player)
        at_home = Room.objects.filter(game__attempt__student=student)
        room_ids = list(at_home.values_list("pk", flat=True))
        release_browsers(Player.objects.filter(room__in=room_ids))
        Room.objects.filter(pk__in=room_ids).update(is_hidden=True)
        debriefs = student.attempts.values("assignment__debrief")
        Run.objects.filter(pk__in=debriefs).delete()
        student.delete()
    purge_all(Room.objects.filter(pk__in=room_ids))


def anonymise(course: Course) -> None:
    """Moves, picked options and grades stay, under numbers. Nobody can sign in afterwards."""
    classes = Room.objects.filter(activity__course=course, is_hidden=False)
    _check_no_class_is_playing(course)
    for room in classes:
        if not room.is_closed:
            controls.end(room.pk)
            room.refresh_from_db()
        rooms.forget_everyone(room)
    delete_in_batches(
        HomeworkAnswer.objects.filter(attempt__assignment__course=course, choice=None)
    )
    # The roster may be in alphabetical order, so the numbers are not.
    students = sorted(course.students.all(), key=lambda each: each.personal_code)
    with transaction.atomic():
        release_browsers(Player.objects.filter(game__attempt__assignment__course=course))
        course.students.update(
            **dict.fromkeys((*RosterEntry.model_fields, "nickname", "lti_user_id"), "")
        )
        for number, student in enumerate(students, start=1):
            name = gettext("Student %(number)s") % {"number": f"{number:03d}"}
            course.students.filter(pk=student.pk).update(
                name=name, personal_code=new_personal_code()
            )
        Course.objects.filter(pk=course.pk).update(is_anonymised=True)
    truncate_wal()


@transaction.atomic
def delete(course: Course) -> None:
    """It vanishes at once, with its rooms. A worker then deletes the rows."""
    _check_no_class_is_playing(course)
    classes = Room.objects.filter(activity__course=course)
    Room.co_teachers.through.objects.filter(room__in=classes).delete()
    classes.update(is_hidden=True, owner=None, code=None, share_token="", status=Room.Status.ENDED)
    release_browsers(Player.objects.filter(room__in=course.all_rooms()))
    hide_and_purge(course)


def hide_and_purge(course: Course) -> None:
    run = runs.up_to_date(course.deletion, deletion.KIND, deletion.Deletion(course=course.pk))
    Course.objects.filter(pk=course.pk).update(is_hidden=True, deletion=run)


def _check_no_class_is_playing(course: Course) -> None:
    if room := Room.objects.filter(activity__course=course, status__in=Room.IN_PLAY).first():
        cause = _("The class “%(name)s” is still playing. End it first.", name=room.title)
        raise RefusedError("playing", cause)
