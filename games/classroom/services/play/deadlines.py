"""Acting on deadlines that have passed. Any web process may call these, at any moment."""

import logging
from collections.abc import Sequence
from datetime import timedelta

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F
from django.utils import timezone

from games.classroom.group_state import GroupState
from games.classroom.models import Deadline, Group, Heartbeat, Move, Player, Room
from games.classroom.queries import raw_sql
from games.classroom.realtime import notify
from games.classroom.services.locking import lock_groups
from games.classroom.services.play import lockstep, round_flow, timers
from games.core import round_trips, sql
from server_sim.play.choices import seat_of

BEAT_EVERY = timedelta(seconds=1)
OUTAGE_AFTER = timedelta(seconds=3)
# The longest that a browser waits before it tries again.
TIME_TO_RECONNECT = timedelta(seconds=5)
# Keeps one call short, so that moves are served between two calls.
MAX_CLOSED_AT_ONCE = 25

logger = logging.getLogger(__name__)


def close_due_deadlines() -> bool:
    """Returns whether more may be due."""
    record_heartbeat()
    first = raw_sql.due_deadlines(MAX_CLOSED_AT_ONCE)
    if first and not _try_to_close(first):
        # One broken group must not stop the clock of every other.
        for deadline in first:
            if not _try_to_close([deadline]):
                due = Deadline.objects.filter(pk=deadline.pk, due_at__lte=timezone.now())
                due.update(due_at=timezone.now() + timedelta(seconds=10))
    return len(first) == MAX_CLOSED_AT_ONCE


def record_heartbeat() -> None:
    """Note that we are up. If we or the database were not, the players get that time back."""
    if any(timedelta() <= timezone.now() - each.at <= BEAT_EVERY for each in sql.select(Heartbeat)):
        return
    with transaction.atomic():
        if not sql.count(Heartbeat):
            Heartbeat.objects.get_or_create(pk=1, defaults={"at": timezone.now()})
        [heartbeat] = sql.select(Heartbeat, lock=True)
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
        sql.update(heartbeat, "at")


def close(deadlines: Sequence[Deadline]) -> None:
    """Passes over those where the player, the teacher or another process got there first."""
    outbox = notify.Outbox()
    with transaction.atomic(), round_trips.batched():
        groups = Group.objects.filter(pk__in=[deadline.group_id for deadline in deadlines])
        states = {state.group.pk: state for state in lock_groups(groups)}
        for deadline in deadlines:
            if (state := states.get(deadline.group_id)) and _is_due(state, deadline.role):
                _run_out(state, deadline.role)
                outbox.add(state)
        outbox.send()
    lockstep.advance_rooms_of(states.values())


def _try_to_close(deadlines: Sequence[Deadline]) -> bool:
    try:
        close(deadlines)
    except (InterfaceError, OperationalError):
        raise
    except Exception:
        logger.exception("Could not close deadlines of groups %s", [d.group_id for d in deadlines])
        return False
    return True


def _is_due(state: GroupState, turn: str) -> bool:
    deadline, is_playing = state.deadlines.get(turn), state.room.status == Room.Status.PLAYING
    return is_playing and deadline is not None and deadline.due_at <= timezone.now()


def _run_out(state: GroupState, turn: str) -> None:
    timers.drop(state, turn)
    if turn == timers.RESULT:
        round_flow.leave_result(state)
    elif turn in state.on_turn:
        round_flow.move_by_bot(state, turn, Move.Source.TIMEOUT)
        if player := state.players.get(seat_of(turn)):
            player.missed_turns += 1
            sql.update(player, "missed_turns")
    if state.is_deserted and timers.is_anyone_here(state.room):
        # One short wait a round, and not one for each empty chair.
        round_flow.close_round(state)
    round_flow.advance(state)
