"""What happens because time passes. Any web process may call these, at any moment."""

import logging
from collections.abc import Sequence
from datetime import timedelta

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F
from django.utils import timezone

from games import rows
from games.classroom import announce, flow, pace, timers
from games.classroom.loading import lock_tables
from games.classroom.models import Deadline, Group, Heartbeat, Move, Player, Room
from games.classroom.table import Table
from server_sim.play.choices import seat_of

BEAT_EVERY = timedelta(seconds=1)
OUTAGE_AFTER = timedelta(seconds=3)
# The longest that a browser waits before it tries again.
TIME_TO_RECONNECT = timedelta(seconds=5)
# Keeps one call short, so that moves are served between two calls.
MOST_CLOSED_AT_ONCE = 25

logger = logging.getLogger(__name__)


def tick() -> bool:
    """Returns whether more may be due."""
    beat()
    due = Deadline.objects.filter(
        due_at__lte=timezone.now(), group__room__status=Room.Status.PLAYING
    )
    first = list(due.order_by("due_at")[:MOST_CLOSED_AT_ONCE])
    if first and not _try_to_close(first):
        # One broken group must not stop the clock of every other.
        for deadline in first:
            if not _try_to_close([deadline]):
                due.filter(pk=deadline.pk).update(due_at=timezone.now() + timedelta(seconds=10))
    return len(first) == MOST_CLOSED_AT_ONCE


def beat() -> None:
    """Note that we are up. If we or the database were not, the players get that time back."""
    if Heartbeat.objects.filter(at__range=(timezone.now() - BEAT_EVERY, timezone.now())).exists():
        return
    with transaction.atomic():
        heartbeat, _created = Heartbeat.objects.select_for_update().get_or_create(
            pk=1, defaults={"at": timezone.now()}
        )
        if (gap := timezone.now() - heartbeat.at) > OUTAGE_AFTER:
            under_way = Group.under_way().order_by("pk")
            locked = under_way.select_for_update(of=["self"], no_key=True)
            playing, lost = list(locked.values_list("pk", flat=True)), gap + TIME_TO_RECONNECT
            Group.objects.filter(pk__in=playing).update(sequence=F("sequence") + 1)
            Deadline.objects.filter(group__in=playing).update(due_at=F("due_at") + lost)
            # A player may have been seen a moment after the last beat.
            went_down_by = heartbeat.at + OUTAGE_AFTER
            here = Player.objects.filter(seats__group__in=playing, last_seen__lte=went_down_by)
            here.update(last_seen=F("last_seen") + lost)
            if playing:
                told = f"After an outage, timers got {lost.total_seconds():.0f} s more"
                transaction.on_commit(lambda: logger.warning(told))
        heartbeat.at = timezone.now()
        heartbeat.save()


def close(deadlines: Sequence[Deadline]) -> None:
    """Passes over those where the player, the teacher or another process got there first."""
    news = announce.News()
    with transaction.atomic():
        groups = Group.objects.filter(pk__in=[deadline.group_id for deadline in deadlines])
        tables = {table.group.pk: table for table in lock_tables(groups)}
        for deadline in deadlines:
            if (table := tables.get(deadline.group_id)) and _is_due(table, deadline.role):
                _run_out(table, deadline.role)
                news.add(table)
        news.send()
    pace.after(tables.values())


def _try_to_close(deadlines: Sequence[Deadline]) -> bool:
    try:
        close(deadlines)
    except (InterfaceError, OperationalError):
        raise
    except Exception:
        logger.exception("Could not close deadlines of groups %s", [d.group_id for d in deadlines])
        return False
    return True


def _is_due(table: Table, turn: str) -> bool:
    deadline, is_playing = table.deadlines.get(turn), table.room.status == Room.Status.PLAYING
    return is_playing and deadline is not None and deadline.due_at <= timezone.now()


def _run_out(table: Table, turn: str) -> None:
    rows.delete(table.deadlines.pop(turn))
    if turn == timers.RESULT:
        flow.open_next_round(table)
    elif turn in table.on_turn:
        flow.move_by_bot(table, turn, Move.Source.TIMEOUT)
        if player := table.players.get(seat_of(turn)):
            player.missed_turns += 1
            rows.update(player, "missed_turns")
    if table.is_deserted and timers.is_anyone_here(table.room):
        # One short wait a round, and not one for each empty chair.
        flow.close_round(table)
    flow.settle(table)
