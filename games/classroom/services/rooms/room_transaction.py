"""One transaction that changes a whole room: it takes every lock, and notifies every browser."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from games.classroom import signals
from games.classroom.group_state import GroupState
from games.classroom.models import Group, Part, Room
from games.classroom.realtime import notify
from games.classroom.services import debriefs
from games.classroom.services.locking import lock_clocks, lock_groups, lock_room
from games.classroom.services.play import round_flow
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _


@dataclass
class RoomChange:
    room: Room
    part: Part
    states: list[GroupState]

    def advance(self) -> None:
        for state in self.states:
            state.room, state.part = self.room, self.part
            round_flow.advance(state)

    def end_part(self) -> None:
        """What has been played is kept, and debriefed."""
        room, part = self.room, self.part
        if part.started_at and not part.ended_at:
            part.ended_at = timezone.now()
            part.save(update_fields=["ended_at"])
            debriefs.debrief_run(part.pk)
            signals.lesson_ended.send(Room, room=room)
        has_more = room.parts.filter(number__gt=part.number).exists()
        room.status, room.paused_at = Room.Status.BETWEEN if has_more else Room.Status.ENDED, None

    def put_questions_away(self) -> None:
        """Nobody can answer them after this."""
        if self.room.asking:
            self.room.asking = ""
            still_open = self.room.question_sets.filter(opened_at__isnull=False, closed_at=None)
            still_open.update(closed_at=timezone.now())
            signals.questions_closed.send(Room, room=self.room)


def wrong_state_error() -> RefusedError:
    return RefusedError("wrong_state", _("The room has moved on, so nothing was changed."))


@contextmanager
def change_room(
    room_id: int, *allowed: Room.Status, keeps_room_open: bool = True
) -> Iterator[RoomChange]:
    """A room admits newcomers for some hours after each change that `keeps_room_open`."""
    with transaction.atomic():
        room = lock_room(room_id)
        if room.status not in allowed:
            raise wrong_state_error()
        part = room.current_part()
        change = RoomChange(room, part, lock_groups(Group.objects.filter(part=part)))
        # So that no tick or action that is under way lands after a pause or the end.
        lock_clocks([part.pk])
        for state in change.states:
            state.room, state.part = room, part
        yield change
        change.advance()
        if room.status == Room.Status.PLAYING and all(t.group.finished for t in change.states):
            change.end_part()
        if keeps_room_open:
            room.controlled_at = timezone.now()
        room.save(update_fields=_CHANGEABLE)
        notify.groups_changed(change.states)
        unseated = room.players.exclude(seats__is_current=True)
        notify.players_changed(unseated.only("room"))
        notify.room_changed(room.pk)


_CHANGEABLE = [
    *("status", "paused_at", "resumed_at", "asking", "part_number", "controlled_at"),
    *("move_seconds", "has_own_timer", "has_chat", "is_locked", "is_closed"),
]
