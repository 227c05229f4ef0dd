"""Going on without those who have left. Leaving sends no message, so this is looked for."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from games.classroom.models import MISSED_WHEN_AWAY, OFFLINE_AFTER, Group, Room, Seat
from games.classroom.realtime import notify
from games.classroom.services.locking import lock_groups
from games.classroom.services.play import deadlines, lockstep, round_flow, timers
from games.core import sql

# Long enough to wake a phone that has dimmed.
GONE_AFTER = timedelta(seconds=25)

logger = logging.getLogger(__name__)


def release_groups() -> None:
    # First, so that nobody counts as gone because we were.
    deadlines.record_heartbeat()
    if not sql.count(Room, status=Room.Status.PLAYING.value):
        return
    now = timezone.now()
    seats = Seat.objects.filter(group=OuterRef("pk"))
    just_gone = seats.filter(
        player__last_seen__lte=now - GONE_AFTER, player__missed_turns__lt=MISSED_WHEN_AWAY
    )
    has_read = Q(done_with_round=OuterRef("round_number"))
    # In lockstep or when rematching, those who have read the result wait for the other groups.
    may_go_on = Q(room__is_lockstep=False) | Q(round_number__lt=F("part__open_round"))
    may_go_on &= Q(room__rematches=False) | Q(Exists(seats.filter(~has_read)))
    reading = seats.filter(~has_read, player__last_seen__gt=now - OFFLINE_AFTER)
    playing = Room.objects.filter(status=Room.Status.PLAYING, code__isnull=False)
    held = (
        Group.under_way()
        .filter(room__in=playing)
        .filter(Exists(just_gone) | (Exists(seats.filter(has_read)) & ~Exists(reading) & may_go_on))
    )
    for group_id in held.values_list("pk", flat=True):
        try:
            _release(group_id)
        except Exception:
            # One broken group must not hold every other.
            logger.exception("Could not release group %s", group_id)
    for room_id in lockstep.rooms_that_are_ready():
        lockstep.go_on_if_all_are_ready(room_id)


@transaction.atomic
def _release(group_id: int) -> None:
    for state in lock_groups(Group.objects.filter(pk=group_id)):
        for seat, player in state.players.items():
            is_gone = timezone.now() - player.last_seen >= GONE_AFTER
            if is_gone and player.missed_turns < MISSED_WHEN_AWAY:
                timers.stop_waiting_for(state, seat)
        round_flow.advance(state)
        notify.groups_changed([state])
