"""What waits for every group: the end of a lesson and, in lockstep, the next round."""

import logging
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q

from games.classroom import flow
from games.classroom.changing import changing, lock_room
from games.classroom.models import Group, Room, Round
from games.classroom.table import Table

logger = logging.getLogger(__name__)


def after(tables: Iterable[Table]) -> None:
    """Once the transaction that changed these is over, since the room is locked first."""
    for room_id in {t.room.pk for t in tables if t.group.finished or t.waits_for_the_class}:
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
        with changing(room_id, Room.Status.PLAYING) as change:
            change.part.open_round += 1
            change.part.save(update_fields=["open_round"])


def close_round(room_id: int) -> None:
    """Bots move for whoever has not."""
    with changing(room_id, Room.Status.PLAYING) as change:
        for table in change.tables:
            flow.close_round(table)
    go_on_if_all_are_ready(room_id)


def next_round(room_id: int) -> None:
    """Every group that has a result goes on, read or not."""
    with changing(room_id, Room.Status.PLAYING) as change:
        for table in change.tables:
            if table.is_scored and not (table.is_over or table.waits_for_the_class):
                flow.open_next_round(table)


def _all_are_ready(room_id: int) -> bool:
    scored = Round.objects.filter(
        group=OuterRef("pk"), number=OuterRef("round_number"), outcome__isnull=False
    )
    is_waiting = Q(room__is_lockstep=True, round_number__gte=F("part__open_round")) & Exists(scored)
    return not Group.under_way().filter(room=room_id).exclude(is_waiting).exists()
