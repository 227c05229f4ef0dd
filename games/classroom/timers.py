"""How long a locked table waits, and for whom."""

from datetime import datetime, timedelta

from django.utils import timezone

from games import rows
from games.classroom.models import MISSED_WHEN_AWAY, OFFLINE_AFTER, Deadline, Player, Room
from games.classroom.table import Table
from server_sim.play.choices import Role, seat_of

RESULT = ""
SECONDS_WHEN_AWAY = 5


def set_deadlines(table: Table) -> None:
    """A timer that is running is left to run, unless nobody is there to need it."""
    wanted = _seconds_allowed(table)
    result = table.deadlines.get(RESULT)
    if result and table.is_deserted and result.due_at > _soon(table) and is_anyone_here(table.room):
        restart(table)
    for key in table.deadlines.keys() - wanted.keys():
        rows.delete(table.deadlines.pop(key))
    for key in wanted.keys() - table.deadlines.keys():
        due_at = table.room.clock() + timedelta(seconds=wanted[key])
        table.deadlines[key] = rows.insert(
            Deadline(group_id=table.group.pk, role=key, due_at=due_at)
        )


def restart(table: Table, seat: str | None = None) -> None:
    """One seat's timers or all of them, which start anew when the table is next settled."""
    for key in [key for key in table.deadlines if seat in (None, seat_of(key))]:
        rows.delete(table.deadlines.pop(key))


def factors(table: Table) -> dict[str, int]:
    """What each timer is multiplied by, where 0 is no limit. A result waits for the slowest."""
    if not table.is_scored:
        turns = ((turn, table.players.get(seat_of(turn))) for turn in table.on_turn)
        return {turn: player.time_factor for turn, player in turns if player}
    own = [table.players[seat].time_factor for seat in table.still_reading()]
    return {RESULT: max(own, default=1) if all(own) else Player.Time.UNLIMITED}


def rescale(table: Table, before: dict[str, int]) -> None:
    """What is left is stretched, so that switching back and forth wins no time."""
    now = table.room.clock()
    for key, factor in factors(table).items():
        if (deadline := table.deadlines.get(key)) and factor and before[key]:
            deadline.due_at = now + (deadline.due_at - now) * factor / before[key]
            deadline.save(update_fields=["due_at"])


def welcome_back(table: Table, seat: str) -> None:
    """Forget the missed turns, and give back the time that being away cut short."""
    player = table.players[seat]
    player.missed_turns = 0
    player.save(update_fields=["missed_turns"])
    restart(table, seat)


def stop_waiting_for(table: Table, seat: str) -> None:
    """Treat a player who has gone as away, without waiting for a turn to be missed."""
    player = table.players[seat]
    player.missed_turns = MISSED_WHEN_AWAY
    player.save(update_fields=["missed_turns"])
    soon = _soon(table)
    if any(each.due_at > soon for key, each in table.deadlines.items() if seat_of(key) == seat):
        restart(table, seat)


def is_anyone_here(room: Room) -> bool:
    """If not, the room's network may be down, and hurrying would only use the lesson up."""
    return room.players.filter(removed=False, last_seen__gt=timezone.now() - OFFLINE_AFTER).exists()


def _soon(table: Table) -> datetime:
    return table.room.clock() + timedelta(seconds=SECONDS_WHEN_AWAY)


def _seconds_allowed(table: Table) -> dict[str, float]:
    if table.is_over or table.waits_for_the_class or table.room.is_solo:
        return {}
    # In the first round, everyone is still reading what their role is.
    is_first = table.round.number == table.part.setup.first_round
    seconds = (table.room.move_seconds or 0) * (2 if is_first else 1)
    if table.is_scored:
        if full := seconds * 2 / 3 * factors(table)[RESULT]:
            is_unread = all(player.is_away for player in table.players.values())
            is_hurried = is_unread and is_anyone_here(table.room)
            return {RESULT: min(full, SECONDS_WHEN_AWAY) if is_hurried else full}
        return {} if table.still_reading() else {RESULT: SECONDS_WHEN_AWAY}
    allowed: dict[str, float] = {}
    for turn in table.on_turn:
        if player := table.players.get(seat_of(turn)):
            # LA decides while A and B do, so LA has as long as both.
            full = seconds * player.time_factor * (2 if turn == Role.LA else 1)
            allowed[turn] = (
                min(full or SECONDS_WHEN_AWAY, SECONDS_WHEN_AWAY) if player.is_away else full
            )
    return {turn: each for turn, each in allowed.items() if each}
