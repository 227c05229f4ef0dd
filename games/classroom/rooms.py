"""What a teacher does with a room."""

import random
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from games.accounts.models import Visitor
from games.catalog.models import Lesson, PolicySet
from games.classroom import announce, flow
from games.classroom.models import Deadline, Group, Player, Room
from games.classroom.table import Table, lock_tables
from server_sim.errors import InputError, RefusedError
from server_sim.play.bots import Lineup
from server_sim.play.choices import Role
from server_sim.play.rules import Rules
from server_sim.text import phrase as _

# Letters alone, so that a phone needs one keyboard; no vowels, so that no word is spelt.
CODE_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
CODE_LENGTH = 5
EXTRA_TIME = timedelta(seconds=30)


@transaction.atomic
def create_room(
    teacher: Visitor,
    lesson: Lesson,
    *,
    title: str = "",
    rounds: int | None = None,
    move_seconds: int | None = None,
    levers: PolicySet | None = None,
    bots: Lineup | None = None,
) -> Room:
    """What is not given is as the lesson says."""
    room = _room_for(teacher, lesson, bots)
    room.title = title or room.title
    changes: dict[str, object] = {"rounds": rounds or lesson.rounds}
    if levers:
        changes["levers"] = levers.as_levers()
    try:
        room.rules = Rules.parse(room.rules | changes).to_json()
    except InputError as error:
        cause = _("These levers do not fit the lesson: %(why)s.", why=error.problems[0].cause)
        raise RefusedError("unfit_levers", cause) from None
    room.move_seconds = move_seconds or lesson.move_seconds
    room.code = unused_code()
    room.save()
    return room


@transaction.atomic
def create_solo_game(
    visitor: Visitor, lesson: Lesson, role: Role, nickname: str, bots: Lineup | None = None
) -> Room:
    room = _room_for(visitor, lesson, bots)
    room.status = Room.Status.PLAYING
    room.save()
    player = Player.objects.create(room=room, visitor=visitor.token, nickname=nickname)
    flow.settle(flow.open_table(room, 1, 1, {role: player}))
    return room


def start(room_id: int) -> None:
    """Seat those who are here. Whoever has left gets a seat on coming back, as a latecomer."""
    with _changing(room_id, Room.Status.LOBBY) as (room, tables):
        present = [player for player in room.players.filter(removed=False) if player.is_online]
        if not present:
            raise RefusedError("empty", _("Nobody is here yet. Students join with the code."))
        random.Random(room.seed).shuffle(present)
        room.status = Room.Status.PLAYING
        for number, first in enumerate(range(0, len(present), len(Role)), start=1):
            players = dict(zip(Role, present[first:], strict=False))
            tables.append(flow.open_table(room, number, 1, players))


def pause(room_id: int) -> None:
    with _changing(room_id, Room.Status.PLAYING) as (room, _tables):
        room.status, room.paused_at = Room.Status.PAUSED, timezone.now()


def resume(room_id: int) -> None:
    with _changing(room_id, Room.Status.PAUSED) as (room, tables):
        _postpone(room, tables, timezone.now() - room.clock())
        room.status, room.paused_at = Room.Status.PLAYING, None


def add_time(room_id: int) -> None:
    with _changing(room_id, Room.Status.PLAYING, Room.Status.PAUSED) as (room, tables):
        _postpone(room, tables, EXTRA_TIME)


def end(room_id: int) -> None:
    open_states = (Room.Status.LOBBY, Room.Status.PLAYING, Room.Status.PAUSED)
    with _changing(room_id, *open_states) as (room, _tables):
        room.status, room.paused_at = Room.Status.ENDED, None


CONTROLS = {"start": start, "pause": pause, "resume": resume, "add-time": add_time, "end": end}


@transaction.atomic
def end_if_finished(room_id: int) -> None:
    room = lock_room(room_id)
    if room.status == Room.Status.PLAYING and not room.groups.filter(finished=False).exists():
        end(room_id)


def lock_room(room_id: int) -> Room:
    return Room.objects.select_for_update(no_key=True).get(pk=room_id)


@contextmanager
def _changing(room_id: int, *allowed: Room.Status) -> Iterator[tuple[Room, list[Table]]]:
    with transaction.atomic():
        room = lock_room(room_id)
        if room.status not in allowed:
            raise RefusedError("wrong_state", _("The room has moved on, so nothing was changed."))
        tables = lock_tables(Group.objects.filter(room=room))
        yield room, tables
        for table in tables:
            table.room = room
            flow.settle(table)
        if room.status == Room.Status.PLAYING and all(table.group.finished for table in tables):
            room.status = Room.Status.ENDED
        room.save(update_fields=["status", "paused_at"])
        announce.tables_changed(tables)
        announce.players_changed(room.players.filter(seat=None).values_list("pk", flat=True))
        announce.room_changed(room.pk)


def _postpone(room: Room, tables: list[Table], by: timedelta) -> None:
    Deadline.objects.filter(group__room=room).update(due_at=F("due_at") + by)
    for table in tables:
        for deadline in table.deadlines.values():
            deadline.due_at += by


def _room_for(owner: Visitor, lesson: Lesson, bots: Lineup | None) -> Room:
    try:
        rules = lesson.rules()
    except InputError as error:
        # Editing a server or a policy can break a lesson that uses it.
        cause = _("The lesson needs mending in the admin: %(why)s.", why=error.problems[0].cause)
        raise RefusedError("broken_lesson", cause) from None
    return Room(
        **owner.as_owner(),
        title=str(lesson),
        lesson=lesson,
        story=lesson.story,
        rules=rules.to_json(),
        bots=(bots or Lineup()).to_json(),
        seed=secrets.randbits(48),
    )


def unused_code() -> str:
    """Codes are never reused, so an old link cannot lead into a new class."""
    while True:
        code = "".join(secrets.choice(CODE_LETTERS) for _letter in range(CODE_LENGTH))
        if not Room.objects.filter(code=code).exists():
            return code
