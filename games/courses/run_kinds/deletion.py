"""Deleting the rows of a hidden course. A large one takes minutes, so a worker does it."""

from games.classroom.services.rooms.deleting import purge_all
from games.core.batches import delete_in_batches
from games.core.wal_checkpoint import truncate_wal
from games.courses.models import Attempt, Course, HomeworkAnswer
from games.experiments.run_kinds.base import ProgressReporter, RunKind
from server_sim.i18n import phrase as _
from server_sim.schema import FirstVersion, Schema


class Deletion(Schema):
    version: FirstVersion = 1
    course: int


def purge(course: Course) -> None:
    delete_in_batches(HomeworkAnswer.objects.filter(attempt__assignment__course=course))
    # Deleting a player takes the link between their room and the course with it.
    rooms = course.all_rooms()
    rooms.update(is_hidden=True)
    purge_all(rooms.model.objects.filter(is_hidden=True, is_in_course=True))
    delete_in_batches(Attempt.objects.filter(assignment__course=course))
    delete_in_batches(course.students.all())
    Course.objects.filter(pk=course.pk).delete()
    truncate_wal()


def _execute(given: Deletion, _report: ProgressReporter) -> Deletion:
    for course in Course.objects.filter(pk=given.course, is_hidden=True):
        purge(course)
    return given


KIND = RunKind(
    name="course-deletion",
    title=_("Delete"),
    parameters=Deletion,
    result=Deletion,
    describe=lambda given: str(given.course),
    queue=lambda _given: "short",
    execute=_execute,
)
