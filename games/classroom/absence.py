"""Going on without those who have left. Leaving sends no message, so this is looked for."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from games.classroom import announce, flow, rooms
from games.classroom.models import OFFLINE_AFTER, Group, Room, Seat
from games.classroom.table import lock_tables

# Long enough to wake a phone that has dimmed.
GONE_AFTER = timedelta(seconds=25)

logger = logging.getLogger(__name__)


def release_groups() -> None:
    now = timezone.now()
    seats = Seat.objects.filter(group=OuterRef("pk"))
    just_gone = seats.filter(player__last_seen__lte=now - GONE_AFTER, player__missed_turns=0)
    has_read = Q(done_with_round=OuterRef("round_number"))
    reading = seats.filter(~has_read, player__last_seen__gt=now - OFFLINE_AFTER)
    playing = Room.objects.filter(status=Room.Status.PLAYING, code__isnull=False)
    held = Group.objects.filter(room__in=playing, finished=False).filter(
        Exists(just_gone) | (Exists(seats.filter(has_read)) & ~Exists(reading))
    )
    for group_id in held.values_list("pk", flat=True):
        try:
            _release(group_id)
        except Exception:
            # One broken group must not hold every other.
            logger.exception("Could not release group %s", group_id)
    for room in playing.exclude(groups__finished=False):
        rooms.end_if_finished(room.pk)


@transaction.atomic
def _release(group_id: int) -> None:
    for table in lock_tables(Group.objects.filter(pk=group_id)):
        for role, player in table.players.items():
            if timezone.now() - player.last_seen >= GONE_AFTER and not player.missed_turns:
                flow.stop_waiting_for(table, role)
        flow.settle(table)
        announce.tables_changed([table])
