"""A teacher's controls."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from games.classroom import signals
from games.classroom.models import Clock, Deadline, Room
from games.classroom.services.play import lockstep, timers
from games.classroom.services.questions import asking
from games.classroom.services.rooms import lengths, parts
from games.classroom.services.rooms.room_transaction import (
    RoomChange,
    change_room,
    wrong_state_error,
)
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.lessons.lesson import MoveSeconds
from server_sim.schema import Schema

EXTRA_TIME = timedelta(seconds=30)


class Settings(Schema):
    """What is left out stays as it is."""

    move_seconds: MoveSeconds | None = None
    has_timer: bool | None = None
    has_chat: bool | None = None
    is_locked: bool | None = None


def pause(room_id: int) -> None:
    with change_room(room_id, Room.Status.PLAYING) as change:
        change.room.status, change.room.paused_at = Room.Status.PAUSED, timezone.now()


def resume(room_id: int) -> None:
    with change_room(room_id, Room.Status.PAUSED) as change:
        _postpone(change, timezone.now() - change.room.clock())
        change.room.status, change.room.paused_at = Room.Status.PLAYING, None
        change.room.resumed_at = timezone.now()


def pause_alone(player_id: int, is_wanted: bool) -> None:
    """Whoever plays with bots alone has the clock."""
    room = Room.objects.get(players=player_id)
    if not room.is_solo:
        raise RefusedError("illegal", _("Only the teacher can pause a class."))
    (pause if is_wanted else resume)(room.pk)


def add_time(room_id: int) -> None:
    with change_room(room_id, *Room.IN_PLAY) as change:
        _postpone(change, EXTRA_TIME)


def end(room_id: int) -> None:
    """Ends any lesson, and closes the room."""
    with change_room(room_id, *Room.Status) as change:
        _check_is_open(change.room)
        change.end_part()
        change.put_questions_away()
        change.room.status, change.room.is_closed = Room.Status.ENDED, True
        signals.room_closed.send(Room, room=change.room)


def configure(room_id: int, settings: Settings) -> None:
    """A change of timer starts every running one anew."""
    with change_room(room_id, *Room.Status) as change:
        _check_is_open(change.room)
        room, before = change.room, change.room.move_seconds
        room.has_chat = room.has_chat if settings.has_chat is None else settings.has_chat
        room.is_locked = room.is_locked if settings.is_locked is None else settings.is_locked
        if settings.has_timer is False or settings.move_seconds:
            room.has_own_timer = True
            room.move_seconds = None if settings.has_timer is False else settings.move_seconds
        elif settings.has_timer:
            room.has_own_timer = False
            room.move_seconds = max(lesson.move_seconds for lesson in change.part.setup.lessons)
        for state in change.states if room.move_seconds != before else ():
            timers.restart(state)


CONTROLS = {
    "start": parts.start,
    "pause": pause,
    "resume": resume,
    "add-time": add_time,
    "close-round": lockstep.close_round,
    "next-round": lockstep.next_round,
    "end-lesson": parts.end_lesson,
    "next-lesson": parts.next_lesson,
    "redraw-length": lengths.redraw,
    "regroup": parts.regroup,
    "rotate-roles": parts.rotate_roles,
    "ask": asking.ask_next,
    "show-answers": asking.show_answers,
    "put-away": asking.put_away,
    "end": end,
}


def _check_is_open(room: Room) -> None:
    if room.is_closed:
        raise wrong_state_error()


def _postpone(change: RoomChange, by: timedelta) -> None:
    Deadline.objects.filter(group__part=change.part).update(due_at=F("due_at") + by)
    if not change.room.is_solo:
        # The time for reading before a live game.
        Clock.objects.filter(part=change.part, tick=0).update(due_at=F("due_at") + by)
    for state in change.states:
        for deadline in state.deadlines.values():
            deadline.due_at += by
