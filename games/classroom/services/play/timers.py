"""Setting a locked group's deadlines: how long it waits, and for whom."""

from datetime import datetime, timedelta

from django.utils import timezone

from games.classroom.group_state import GroupState
from games.classroom.models import MISSED_WHEN_AWAY, OFFLINE_AFTER, Deadline, Player, Room
from games.core import sql
from server_sim.play.choices import Role, seat_of

RESULT = ""
SECONDS_WHEN_AWAY = 5
# No timer is shown during the briefing. This limit keeps an absent reader from stalling a group.
SECONDS_FOR_THE_BRIEFING = 90


def set_deadlines(state: GroupState) -> None:
    """A timer that is running is left to run, unless nobody is there to need it."""
    wanted = _seconds_allowed(state)
    result = state.deadlines.get(RESULT)
    if result and state.is_deserted and result.due_at > _soon(state) and is_anyone_here(state.room):
        restart(state)
    for key in state.deadlines.keys() - wanted.keys():
        drop(state, key)
    for key in wanted.keys() - state.deadlines.keys():
        due_at = state.room.clock() + timedelta(seconds=wanted[key])
        deadline = Deadline(group_id=state.group.pk, role=key, due_at=due_at)
        state.deadlines[key] = sql.insert(deadline, needs_id=False)


def drop(state: GroupState, key: str) -> None:
    del state.deadlines[key]
    sql.delete(Deadline, group_id=state.group.pk, role=str(key))


def restart(state: GroupState, seat: str | None = None) -> None:
    """One seat's timers or all of them, which start anew when the group is next advanced."""
    for key in [key for key in state.deadlines if seat in (None, seat_of(key))]:
        drop(state, key)


def factors(state: GroupState) -> dict[str, int]:
    """What each timer is multiplied by, where 0 is no limit. A result waits for the slowest."""
    if not state.is_scored:
        turns = ((turn, state.players.get(seat_of(turn))) for turn in state.on_turn)
        return {turn: player.time_factor for turn, player in turns if player}
    own = [state.players[seat].time_factor for seat in state.still_reading()]
    return {RESULT: max(own, default=1) if all(own) else Player.Time.UNLIMITED}


def rescale(state: GroupState, before: dict[str, int]) -> None:
    """What is left is stretched, so that switching back and forth wins no time."""
    now = state.room.clock()
    for key, factor in factors(state).items():
        if (deadline := state.deadlines.get(key)) and factor and before[key]:
            deadline.due_at = now + (deadline.due_at - now) * factor / before[key]
            Deadline.objects.filter(group=state.group, role=key).update(due_at=deadline.due_at)


def welcome_back(state: GroupState, seat: str) -> None:
    """Forget the missed turns, and give back the time that being away cut short."""
    player = state.players[seat]
    player.missed_turns = 0
    player.save(update_fields=["missed_turns"])
    restart(state, seat)


def stop_waiting_for(state: GroupState, seat: str) -> None:
    """Treat a player who has gone as away, without waiting for a turn to be missed."""
    player = state.players[seat]
    player.missed_turns = MISSED_WHEN_AWAY
    player.save(update_fields=["missed_turns"])
    soon = _soon(state)
    if any(each.due_at > soon for key, each in state.deadlines.items() if seat_of(key) == seat):
        restart(state, seat)


def is_anyone_here(room: Room) -> bool:
    """If not, the room's network may be down, and hurrying would only use the lesson up."""
    return room.players.filter(removed=False, last_seen__gt=timezone.now() - OFFLINE_AFTER).exists()


def _soon(state: GroupState) -> datetime:
    return state.room.clock() + timedelta(seconds=SECONDS_WHEN_AWAY)


def _seconds_allowed(state: GroupState) -> dict[str, float]:
    if state.is_over or state.waits_for_the_class or state.room.is_solo:
        return {}
    # In the first round, everyone is new to the screen.
    is_first = state.round.number == state.part.setup.first_round
    seconds = (state.room.move_seconds or 0) * (2 if is_first else 1)
    if state.is_scored:
        if full := seconds * 2 / 3 * factors(state)[RESULT]:
            is_unread = all(player.is_away for player in state.players.values())
            is_hurried = is_unread and is_anyone_here(state.room)
            return {RESULT: min(full, SECONDS_WHEN_AWAY) if is_hurried else full}
        return {} if state.still_reading() else {RESULT: SECONDS_WHEN_AWAY}
    allowed: dict[str, float] = {}
    for turn in state.on_turn:
        if player := state.players.get(seat_of(turn)):
            # LA decides while A and B do, so LA has as long as both.
            own = seconds * (2 if turn == Role.LA else 1)
            if own and not state.seats[seat_of(turn)].is_briefed:
                own += SECONDS_FOR_THE_BRIEFING
            full = own * player.time_factor
            allowed[turn] = (
                min(full or SECONDS_WHEN_AWAY, SECONDS_WHEN_AWAY) if player.is_away else full
            )
    return {turn: each for turn, each in allowed.items() if each}
