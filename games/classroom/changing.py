"""Changing a whole room at once: under its lock and every group's, and with everyone told."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from games import rows
from games.classroom import announce, debriefs, flow
from games.classroom.live.log import lock_clocks
from games.classroom.loading import lock_tables
from games.classroom.models import Group, Part, Room
from games.classroom.table import Table
from server_sim.errors import RefusedError
from server_sim.text import phrase as _


@dataclass
class Change:
    room: Room
    part: Part
    tables: list[Table]

    def settle(self) -> None:
        for table in self.tables:
            table.room, table.part = self.room, self.part
            flow.settle(table)

    def end_part(self) -> None:
        """What has been played is kept, and debriefed."""
        room, part = self.room, self.part
        if part.started_at and not part.ended_at:
            part.ended_at = timezone.now()
            part.save(update_fields=["ended_at"])
            debriefs.debrief_run(part.pk)
        has_more = room.parts.filter(number__gt=part.number).exists()
        room.status, room.paused_at = Room.Status.BETWEEN if has_more else Room.Status.ENDED, None


def lock_room(room_id: int) -> Room:
    return rows.get(Room, room_id, lock=True)


def moved_on() -> RefusedError:
    return RefusedError("wrong_state", _("The room has moved on, so nothing was changed."))


@contextmanager
def changing(room_id: int, *allowed: Room.Status, keeps_room_open: bool = True) -> Iterator[Change]:
    """A room admits newcomers for some hours after each change that `keeps_room_open`."""
    with transaction.atomic():
        room = lock_room(room_id)
        if room.status not in allowed:
            raise moved_on()
        part = room.current_part()
        change = Change(room, part, lock_tables(Group.objects.filter(part=part)))
        # So that no tick or deed that is under way lands after a pause or the end.
        lock_clocks([part.pk])
        for table in change.tables:
            table.room, table.part = room, part
        yield change
        change.settle()
        if room.status == Room.Status.PLAYING and all(t.group.finished for t in change.tables):
            change.end_part()
        if keeps_room_open:
            room.controlled_at = timezone.now()
        room.save(update_fields=_CHANGEABLE)
        announce.tables_changed(change.tables)
        unseated = room.players.exclude(seats__is_current=True)
        announce.players_changed(unseated.values_list("pk", flat=True))
        announce.room_changed(room.pk)


_CHANGEABLE = [
    *("status", "paused_at", "part_number", "controlled_at"),
    *("move_seconds", "has_own_timer", "has_chat", "is_locked", "is_closed"),
]
