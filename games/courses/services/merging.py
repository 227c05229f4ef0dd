"""Making one student of two entries on the roster."""

from datetime import UTC, datetime

from django.db import transaction
from django.db.models import F

from games.classroom.services.rooms.deleting import release_browsers
from games.classroom.services.students import merging as players
from games.courses.models import Attempt, Attendance, Course, Student
from games.courses.roster_files import RosterEntry
from games.courses.services import consent, courses
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _

_NEVER = datetime.min.replace(tzinfo=UTC)
_OUT_OF_THE_WAY = 1000


@transaction.atomic
def merge(kept: Student, other: Student) -> None:
    """`kept` gets the work of both, and the personal code that was used last."""
    course = courses.lock(kept.course_id)
    if course.students.filter(pk__in=(kept.pk, other.pk)).count() != 2:
        raise RefusedError("illegal", _("Pick another student of this course."))
    if kept.lti_user_id and other.lti_user_id:
        cause = _("These are two accounts in Canvas or Moodle, so they cannot be one student here.")
        raise RefusedError("two_accounts", cause)
    latest, outdated = sorted((other, kept), key=lambda each: each.signed_in_at or _NEVER)[::-1]
    release_browsers(outdated.players())
    _merge_classes(kept, other)
    _merge_homework(kept, other)
    other.adjustments.exclude(activity__in=kept.adjustments.values("activity")).update(student=kept)
    for key in (*RosterEntry.model_fields, "nickname", "lti_user_id"):
        setattr(kept, key, getattr(kept, key) or getattr(other, key))
    kept.personal_code, kept.signed_in_at = latest.personal_code, latest.signed_in_at
    other.delete()
    kept.save()
    if (consents := players.merged_consent(kept.consents, other.consents)) is not None:
        consent.record(kept, consents)
    Course.mark_grades_changed(course.pk)


def _merge_classes(kept: Student, other: Student) -> None:
    own = dict(kept.attendances.values_list("activity", "player"))
    for theirs in other.attendances.select_related("activity").order_by("activity__room"):
        if player_id := own.get(theirs.activity_id):
            players.merge(theirs.activity.room_id or 0, player_id, theirs.player_id)
    # Of two players in one room, only one is left, and their attendance with them.
    Attendance.objects.filter(student=other).update(student=kept)


def _merge_homework(kept: Student, other: Student) -> None:
    """The finished attempts come first, and then the one that has come furthest."""
    attempts = Attempt.objects.filter(student__in=(kept, other))
    attempts.update(number=F("number") + _OUT_OF_THE_WAY)
    numbers: dict[int, int] = {}
    for attempt in attempts.order_by(F("finished_at").asc(nulls_last=True), "-tasks_done"):
        numbers[attempt.assignment_id] = number = numbers.get(attempt.assignment_id, 0) + 1
        Attempt.objects.filter(pk=attempt.pk).update(student=kept, number=number)
