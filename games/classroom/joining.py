"""Getting into a room, and being known there."""

import re
from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from games import rows
from games.accounts.models import Visitor
from games.classroom import announce
from games.classroom.changing import lock_room
from games.classroom.models import Player, Room
from games.classroom.typed import tidied
from server_sim.errors import RefusedError
from server_sim.text import phrase as _

MOST_PLAYERS = 2000
LONGEST_NICKNAME = 24
LONGEST_STUDENT_ID = 40
# A class that was left paused, or between two lessons, is over all the same.
ABANDONED_AFTER = timedelta(hours=12)


def room_with_code(typed: str) -> Room:
    """Finds the code however it was typed: `bcd fg`, `BCD-FG`."""
    if not (found := rows.select(Room, "code = %s", re.sub(r"[^A-Z0-9]", "", typed.upper()))):
        raise RefusedError("no_room", _("No room has that code. Check it on the teacher’s screen."))
    return found[0]


def room_with_id(uid: UUID) -> Room | None:
    return next(iter(rows.select(Room, "uid = %s", uid.hex)), None)


def player_in(room: Room, visitor: Visitor, *, even_removed: bool = False) -> Player | None:
    own = visitor.token and rows.select(
        Player, "visitor = %s AND room_id = %s", visitor.token, room.pk
    )
    found = sorted(own or (), key=lambda player: player.removed)
    return found[0] if found and (even_removed or not found[0].removed) else None


def rooms_played_by(visitor: Visitor) -> QuerySet[Room]:
    if not visitor.token:
        return Room.objects.none()
    return Room.objects.filter(players__visitor=visitor.token, players__removed=False)


def check_admits(room: Room) -> None:
    is_left = (
        room.status != Room.Status.LOBBY and timezone.now() - room.controlled_at > ABANDONED_AFTER
    )
    if room.status == Room.Status.ENDED or is_left:
        raise RefusedError("ended", _("This game has ended. Ask your teacher for a new code."))
    if room.is_locked:
        raise RefusedError("locked", _("The teacher has closed this room to newcomers."))


@transaction.atomic
def join(room_id: int, visitor: Visitor, nickname: str, student_id: str = "") -> Player:
    """A browser that joins twice gets the same player twice."""
    room = lock_room(room_id)
    if player := player_in(room, visitor):
        return player
    check_admits(room)
    taken = rows.fetch(
        f"SELECT nickname FROM classroom_player WHERE room_id = {room.pk:d} AND NOT removed"
    )
    if len(taken) >= MOST_PLAYERS:
        raise RefusedError("full", _("A room holds %(most)s players.", most=MOST_PLAYERS))
    player = Player(
        room=room,
        visitor=visitor.token,
        nickname=free_nickname((name for (name,) in taken), nickname),
        student_id=tidied(student_id)[:LONGEST_STUDENT_ID] if room.asks_student_id else "",
    )
    announce.room_changed(room.pk)
    return rows.insert(player)


def free_nickname(taken: Iterable[str], typed: str) -> str:
    if not 0 < len(nickname := tidied(typed)) <= LONGEST_NICKNAME:
        cause = _("A nickname has 1 to %(most)s characters.", most=LONGEST_NICKNAME)
        raise RefusedError("nickname", cause)
    if nickname.casefold() in map(str.casefold, taken):
        cause = _(
            "Someone here already has that nickname. Pick another or, if it was you on another "
            "device, ask the teacher to remove that one."
        )
        raise RefusedError("taken", cause)
    return nickname
