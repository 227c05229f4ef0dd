"""What waits for every group: the end of a lesson and, in some rooms, the next round."""

import logging
from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from games.classroom.group_state import GroupState
from games.classroom.models import Group, Room, Round, Seat
from games.classroom.services import debriefs
from games.classroom.services.locking import lock_room
from games.classroom.services.play import rematching, round_flow
from games.classroom.services.rooms.room_transaction import change_room

logger = logging.getLogger(__name__)


def advance_rooms_of(states: Collection[GroupState]) -> None:
    """Once the transaction that changed these is over, since the room is locked first."""
    debriefs.get_a_head_start(states)
    for room_id in {t.room.pk for t in states if t.group.finished or t.waits_for_the_class}:
        try:
            go_on_if_all_are_ready(room_id)
        except Exception:
            # The moves are stored, so this is no failure of theirs. `absence` tries again.
            logger.exception("Could not move room %s on", room_id)


def go_on_if_all_are_ready(room_id: int) -> None:
    if not _all_are_ready(room_id):
        return
    with transaction.atomic():
        if lock_room(room_id).status != Room.Status.PLAYING or not _all_are_ready(room_id):
            return
        with change_room(room_id, Room.Status.PLAYING) as change:
            change.part.open_round += 1
            change.part.save(update_fields=["open_round"])
            if change.room.rematches:
                rematching.open_next_round(change.states)


def close_round(room_id: int) -> None:
    """Bots move for whoever has not."""
    with change_room(room_id, Room.Status.PLAYING) as change:
        for state in change.states:
            round_flow.close_round(state)
    go_on_if_all_are_ready(room_id)


def next_round(room_id: int) -> None:
    """Every group that has a result goes on, read or not."""
    with change_room(room_id, Room.Status.PLAYING) as change:
        for state in change.states:
            if state.is_scored and not (state.is_over or state.waits_for_the_class):
                round_flow.leave_result(state)
        is_rematched = change.room.rematches
    if is_rematched:
        go_on_if_all_are_ready(room_id)


def rooms_that_are_ready() -> list[int]:
    """Of those being played. It is one query, however many rooms there are."""
    finished = Group.objects.filter(room=OuterRef("pk"), finished=True)
    playing = Room.objects.filter(
        Q(code__isnull=False) | Exists(finished), status=Room.Status.PLAYING
    )
    ready = playing.filter(~Exists(_groups_not_ready().filter(room=OuterRef("pk"))))
    return list(ready.values_list("pk", flat=True))


def _all_are_ready(room_id: int) -> bool:
    return not _groups_not_ready().filter(room=room_id).exists()


def _groups_not_ready() -> QuerySet[Group]:
    scored = Round.objects.filter(
        group=OuterRef("pk"), number=OuterRef("round_number"), outcome__isnull=False
    )
    reading = Seat.objects.filter(
        group=OuterRef("pk"), done_with_round__lt=OuterRef("round_number")
    )
    is_at_the_front = Q(room__is_lockstep=True, round_number__gte=F("part__open_round"))
    is_waiting = (is_at_the_front | (Q(room__rematches=True) & ~Exists(reading))) & Exists(scored)
    return Group.under_way().exclude(is_waiting)
