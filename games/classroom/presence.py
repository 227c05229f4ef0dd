"""A player's page opening, staying open, and keeping up."""

from collections.abc import Collection, Sequence

from django.db import connection, transaction
from django.utils import timezone

from games import rows
from games.classroom import announce, flow, seating, snapshots, timers
from games.classroom.loading import lock_seats
from games.classroom.models import Part, Player, Room
from games.rows import among

REMOVED = "removed"

# How far a player's game has come: the group's sequence or, with no seat, the room's status.
Mark = int | str


def enter(player_ids: Sequence[int]) -> list[tuple[snapshots.Json, Part | None]]:
    """Browsers are showing these players' pages: seat them if need be, and tell them all."""
    players = {
        each.pk: each for each in rows.select(Player, f"{among('id', player_ids)} AND NOT removed")
    }
    mark_seen(players)
    for room_id in {player.room_id for player in players.values() if not player.is_online}:
        announce.room_changed(room_id)
    marks = marks_of(players)
    for player in players.values():
        if marks[player.pk] in Room.IN_PLAY:
            seating.seat_latecomer(player)

    news, found = announce.News(), {}
    with transaction.atomic():
        seats = {pk: seat for pk, seat in lock_seats(players).items() if pk in players}
        for pk, (table, seat) in seats.items():
            if players[pk].is_away:
                timers.welcome_back(table, seat)
                flow.settle(table)
                news.add(table)
        past = snapshots.Past([table for table, _seat in seats.values()])
        for pk, (table, seat) in seats.items():
            so_far = {"history": past.history(table, seat), "chat": past.chat(table)}
            found[pk] = news.snapshot(table, seat) | so_far, table.part
        news.send()
    found |= _unseated([player for pk, player in players.items() if pk not in seats])
    return [found.get(pk, ({"type": REMOVED}, None)) for pk in player_ids]


def mark_in(snapshot: snapshots.Json) -> Mark:
    return int(snapshot["sequence"]) if "sequence" in snapshot else snapshot.get("status", REMOVED)


def marks_of(player_ids: Collection[int]) -> dict[int, Mark]:
    found = rows.fetch(
        "SELECT player.id, sequence, status FROM classroom_player AS player "
        "JOIN classroom_room AS room ON room.id = player.room_id "
        "LEFT JOIN classroom_seat ON player_id = player.id AND is_current "
        "LEFT JOIN classroom_group ON classroom_group.id = group_id "
        f"WHERE {among('player.id', player_ids)} AND NOT removed"
    )
    marks = {pk: status if sequence is None else sequence for pk, sequence, status in found}
    return {pk: marks.get(pk, REMOVED) for pk in player_ids}


def browsers_of(player_ids: Collection[int]) -> dict[int, str]:
    """The token of the one browser that may act for each. A deleted player has none."""
    return dict(
        rows.fetch(f"SELECT id, visitor FROM classroom_player WHERE {among('id', player_ids)}")
    )


def mark_seen(player_ids: Collection[int]) -> None:
    # A row that is being written can wait for next time; waiting for it could deadlock.
    free = " FOR NO KEY UPDATE SKIP LOCKED" if connection.features.has_select_for_update else ""
    rows.fetch(
        "UPDATE classroom_player SET last_seen = %s "
        f"WHERE id IN (SELECT id FROM classroom_player WHERE {among('id', player_ids)}{free})",
        [connection.ops.adapt_datetimefield_value(timezone.now())],
    )


def _unseated(players: list[Player]) -> dict[int, tuple[snapshots.Json, Part]]:
    rooms = {room.pk: room for room in rows.select(Room, among("id", {p.room_id for p in players}))}
    parts = {pk: room.current_part() for pk, room in rooms.items()}
    return {
        player.pk: (snapshots.for_unseated(player, rooms[player.room_id]), parts[player.room_id])
        for player in players
        if player.room_id in rooms
    }
