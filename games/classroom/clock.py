"""What happens because time passes. Any web process may call these, at any moment."""

import logging
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from games.classroom import announce, flow, pace, timers
from games.classroom.models import Deadline, Group, Heartbeat, Move, Player, Room
from games.classroom.table import lock_tables
from server_sim.play.choices import seat_of

BEAT_EVERY = timedelta(seconds=1)
OUTAGE_AFTER = timedelta(seconds=4)
# Keeps one call short, so that moves are served between two calls.
MOST_CLOSED_AT_ONCE = 25

logger = logging.getLogger(__name__)


def tick() -> None:
    beat()
    close_due_deadlines()


def beat() -> None:
    """Note that we are up. If nobody was, the players get that time back."""
    if Heartbeat.objects.filter(at__range=(timezone.now() - BEAT_EVERY, timezone.now())).exists():
        return
    with transaction.atomic():
        heartbeat, _created = Heartbeat.objects.select_for_update().get_or_create(
            pk=1, defaults={"at": timezone.now()}
        )
        now = timezone.now()
        if (gap := now - heartbeat.at) > OUTAGE_AFTER:
            playing = Group.under_way()
            playing.update(sequence=F("sequence") + 1)
            Deadline.objects.filter(group__in=playing).update(due_at=F("due_at") + gap)
            here = Player.objects.filter(seats__group__in=playing, last_seen__lte=heartbeat.at)
            here.update(last_seen=F("last_seen") + gap)
        heartbeat.at = now
        heartbeat.save()


def close_due_deadlines() -> None:
    due = Deadline.objects.filter(
        due_at__lte=timezone.now(), group__room__status=Room.Status.PLAYING
    )
    for deadline in due.order_by("due_at")[:MOST_CLOSED_AT_ONCE]:
        try:
            close(deadline)
        except Exception:
            # One broken group must not stop the clock of every other.
            logger.exception("Could not close a deadline of group %s", deadline.group_id)
            due.filter(pk=deadline.pk).update(due_at=timezone.now() + timedelta(seconds=10))


def close(deadline: Deadline) -> None:
    """Does nothing if the player, the teacher or another process got there first."""
    with transaction.atomic():
        tables = lock_tables(Group.objects.filter(pk=deadline.group_id))
        current = tables[0].deadlines.get(deadline.role) if tables else None
        if current is None or current.due_at > timezone.now():
            return
        table = tables[0]
        if table.room.status != Room.Status.PLAYING:
            return
        table.deadlines.pop(deadline.role).delete()
        if deadline.role == timers.RESULT:
            flow.open_next_round(table)
        elif deadline.role in table.on_turn:
            flow.move_by_bot(table, deadline.role, Move.Source.TIMEOUT)
            if player := table.players.get(seat_of(deadline.role)):
                player.missed_turns += 1
                player.save(update_fields=["missed_turns"])
        flow.settle(table)
        announce.tables_changed([table])
    pace.after(table)


def mark_seen(player_ids: Collection[int]) -> None:
    Player.objects.filter(pk__in=player_ids).update(last_seen=timezone.now())
