"""What happens when a player's page connects, and how far behind a connected page is."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from games.classroom.models import Part, Player, Room
from games.classroom.queries import raw_sql
from games.classroom.realtime import notify, snapshots
from games.classroom.services.locking import lock_seats
from games.classroom.services.play import round_flow, timers
from games.classroom.services.students import seating
from games.core import sql

REMOVED = "removed"
_JUST_SEEN = timedelta(seconds=3)

# How far a player's game has come: the group's sequence or, with no seat, the room's standing.
Position = int | str


def enter(player_ids: Sequence[int]) -> list[tuple[snapshots.Json, Part | None]]:
    """Browsers are showing these players' pages: seat them if need be, and tell them all."""
    players, outbox, found = _mark_present(player_ids), notify.Outbox(), {}
    with transaction.atomic():
        seats = {pk: seat for pk, seat in lock_seats(players).items() if pk in players}
        for pk, (state, seat) in seats.items():
            if players[pk].is_away:
                timers.welcome_back(state, seat)
                round_flow.advance(state)
                outbox.add(state)
        past = snapshots.GroupHistories([state for state, _seat in seats.values()])
        for pk, (state, seat) in seats.items():
            so_far = {"history": past.history(state, seat), "chat": past.chat(state)}
            found[pk] = outbox.snapshot(state, seat) | so_far, state.part
        outbox.send()
    found |= _unseated([player for pk, player in players.items() if pk not in seats])
    return [found.get(pk, ({"type": REMOVED}, None)) for pk in player_ids]


def stay(player: Player) -> None:
    """A program has asked for its view. Its group is locked only if it had stopped waiting."""
    if player.is_away:
        enter([player.pk])
    else:
        _mark_present([player.pk])


def position_in(snapshot: snapshots.Json) -> Position:
    return (
        int(snapshot["sequence"]) if "sequence" in snapshot else snapshot.get("standing", REMOVED)
    )


def positions_of(player_ids: Collection[int]) -> dict[int, Position]:
    found = raw_sql.sequences_and_statuses(player_ids)
    positions: dict[int, Position] = {
        pk: f"{status} {asking}".strip() if sequence is None else sequence
        for pk, sequence, status, asking in found
    }
    return {pk: positions.get(pk, REMOVED) for pk in player_ids}


def _mark_present(player_ids: Sequence[int]) -> dict[int, Player]:
    players = {each.pk: each for each in sql.select(Player, id=player_ids, removed=False)}
    # Whoever has just joined needs no write, and so no wait for the disk.
    since = timezone.now() - _JUST_SEEN
    if stale := [pk for pk, player in players.items() if player.last_seen < since]:
        raw_sql.mark_seen(stale)
    for room_id in {player.room_id for player in players.values() if not player.is_online}:
        notify.room_changed(room_id)
    positions = positions_of(players)
    for player in players.values():
        if positions[player.pk] in Room.IN_PLAY:
            seating.seat_latecomer(player)
    return players


def _unseated(players: list[Player]) -> dict[int, tuple[snapshots.Json, Part]]:
    rooms = {room.pk: room for room in sql.select(Room, id={p.room_id for p in players})}
    parts = {pk: room.current_part() for pk, room in rooms.items()}
    return {
        player.pk: (snapshots.for_unseated(player, rooms[player.room_id]), parts[player.room_id])
        for player in players
        if player.room_id in rooms
    }
