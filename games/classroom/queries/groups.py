"""Loading the state of any number of groups in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable

from games.classroom.group_state import GroupState, round_state_of
from games.classroom.models import Group, Move, Seat
from games.classroom.queries import raw_sql
from server_sim.play.choices import SEATS


def load_groups(groups: Iterable[Group]) -> list[GroupState]:
    """Takes no lock. To change a group, use `services.locking`."""
    if not (groups := list(groups)):
        return []
    # Read after the lock is held, so that a pause which was waited for is seen.
    rows = raw_sql.rows_of_groups(groups)
    rooms, parts = {r.pk: r for r in rows.rooms}, {p.pk: p for p in rows.parts}
    seats, rounds = _seats_by_group(rows), {r.group_id: r for r in rows.rounds}
    moves: dict[int, dict[str, Move]] = defaultdict(dict)
    for move in rows.moves:
        moves[move.round_id][move.role] = move

    states = {}
    for group in groups:
        row = rounds[group.pk]
        room, part, made = rooms[group.room_id], parts[group.part_id], moves[row.pk]
        round_state = round_state_of(row, made.values())
        states[group.pk] = GroupState(room, part, group, row, round_state, seats[group.pk], made)
    for deadline in rows.deadlines:
        states[deadline.group_id].deadlines[deadline.role] = deadline
    for group_id, choice in rows.last_heavy_moves.items():
        states[group_id].last_heavy_move = choice
    return list(states.values())


def _seats_by_group(rows: raw_sql.GroupRows) -> dict[int, dict[str, Seat]]:
    players = {player.pk: player for player in rows.players}
    by_group: dict[int, dict[str, Seat]] = defaultdict(dict)
    for seat in sorted(rows.seats, key=lambda seat: SEATS.index(seat.role)):
        Seat.player.field.set_cached_value(seat, players.get(seat.player_id or 0))
        by_group[seat.group_id][seat.role] = seat
    return by_group
