"""A student coming to one of the course's classes, on any device."""

from django.db import transaction

from games.accounts.models import Visitor
from games.classroom.models import Player
from games.classroom.sanitising import MAX_NICKNAME_LENGTH
from games.classroom.services.locking import lock_room
from games.classroom.services.rooms.deleting import release_browsers
from games.classroom.services.students import joining
from games.courses.models import Activity, Student


def player_of(activity: Activity, student: Student) -> Player | None:
    return Player.objects.filter(attendance__activity=activity, attendance__student=student).first()


def usual_nickname(student: Student) -> str:
    """The one that they used last, or else their first name."""
    first_name = (student.name.split(",")[-1].split() or [""])[0].partition("@")[0]
    return student.nickname or first_name[:MAX_NICKNAME_LENGTH]


@transaction.atomic
def attend(activity: Activity, student: Student, browser: Visitor, nickname: str = "") -> Player:
    """The first time needs a nickname. After that, it moves their seat to this browser."""
    room = lock_room(activity.room_id or 0)
    player = player_of(activity, student)
    # A computer may be shared.
    release_browsers(
        room.players.filter(visitor=browser.token).exclude(pk=player.pk if player else 0)
    )
    if player:
        if player.removed:
            joining.check_admits(room)
        return joining.move_to_browser(player, browser.token)
    player = joining.join(room.pk, browser, nickname)
    Player.objects.filter(pk=player.pk).update(
        personal_code="", student_id=student.student_id, consents=student.consents
    )
    activity.attendances.create(student=student, player=player)
    if student.nickname != player.nickname:
        Student.objects.filter(pk=student.pk).update(nickname=player.nickname)
    return player


def leave_browser(student: Student, browser: Visitor) -> None:
    release_browsers(student.players().filter(visitor=browser.token))
