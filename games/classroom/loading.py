"""Loading any number of tables in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import QuerySet

from games import rows
from games.classroom.models import Deadline, Group, Move, Part, Player, Room, Round, Seat
from games.classroom.table import Table, state_of
from games.rows import among
from server_sim.play.choices import SEATS, Role, choice_of


def load_tables(groups: QuerySet[Group]) -> list[Table]:
    return _tables(list(groups))


def lock_tables(groups: QuerySet[Group]) -> list[Table]:
    """Within a transaction. Whoever also locks the room does so first."""
    return _tables(list(groups.order_by("pk").select_for_update(no_key=True)))


def lock_seats(player_ids: Collection[int]) -> dict[int, tuple[Table, str]]:
    """Within a transaction: the table and the seat of each of these who has one."""
    seats = (
        f"SELECT group_id FROM classroom_seat WHERE is_current AND {among('player_id', player_ids)}"
    )
    return {
        player.pk: (table, name)
        for table in _tables(rows.select(Group, f"id IN ({seats})", lock=True))
        for name, player in table.players.items()
        # The room may have gone on to its next part while we waited for the lock.
        if table.seats[name].is_current
    }


def _tables(groups: list[Group]) -> list[Table]:
    if not groups:
        return []
    # Read after the lock is held, so that a pause which was waited for is seen.
    rooms = {r.pk: r for r in rows.select(Room, among("id", {each.room_id for each in groups}))}
    parts = {p.pk: p for p in rows.select(Part, among("id", {each.part_id for each in groups}))}
    seats = _seats_by_group([group.pk for group in groups])
    rounds = {r.group_id: r for r in rows.select(Round, _rounds_of(groups), without=("chart",))}
    moves: dict[int, dict[str, Move]] = defaultdict(dict)
    for move in rows.select(Move, among("round_id", [row.pk for row in rounds.values()])):
        moves[move.round_id][move.role] = move

    tables = {}
    for group in groups:
        row = rounds[group.pk]
        room, part, made = rooms[group.room_id], parts[group.part_id], moves[row.pk]
        state = state_of(row, made.values())
        tables[group.pk] = Table(room, part, group, row, state, seats[group.pk], made)
    for deadline in rows.select(Deadline, among("group_id", tables)):
        tables[deadline.group_id].deadlines[deadline.role] = deadline
    for group_id, *made_last in rows.fetch(
        "SELECT group_id, action, workers, nice, asks, lever FROM classroom_round "
        f"JOIN classroom_move ON round_id = classroom_round.id AND role = '{Role.A}' "
        f"WHERE {_rounds_of(groups, back=1)}"
    ):
        tables[group_id].last_heavy_move = choice_of(*made_last)
    return list(tables.values())


def _rounds_of(groups: list[Group], back: int = 0) -> str:
    """A condition that the index answers, however many rounds lie behind."""
    by_number = defaultdict(list)
    for group in groups:
        by_number[group.round_number - back].append(group.pk)
    return " OR ".join(
        f"(number = {n:d} AND {among('group_id', ids)})" for n, ids in by_number.items()
    )


def _seats_by_group(group_ids: Collection[int]) -> dict[int, dict[str, Seat]]:
    seats = rows.select(Seat, among("group_id", group_ids))
    seated = [seat.player_id for seat in seats if seat.player_id]
    players = {player.pk: player for player in rows.select(Player, among("id", seated))}
    by_group: dict[int, dict[str, Seat]] = defaultdict(dict)
    for seat in sorted(seats, key=lambda seat: SEATS.index(seat.role)):
        Seat.player.field.set_cached_value(seat, players.get(seat.player_id or 0))
        by_group[seat.group_id][seat.role] = seat
    return by_group
