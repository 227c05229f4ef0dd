"""Loading the state of any number of groups in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from games.classroom.group_state import GroupState, round_state_of
from games.classroom.models import Deadline, Group, Move, Part, Player, Room, Seat
from games.classroom.queries import raw_sql
from games.core import sql
from server_sim.play.choices import SEATS


def load_groups(groups: Iterable[Group]) -> list[GroupState]:
    """Takes no lock. To change a group, use `services.locking`."""
    if not (groups := list(groups)):
        return []
    # Read after the lock is held, so that a pause which was waited for is seen.
    rooms = {r.pk: r for r in sql.select(Room, id={each.room_id for each in groups})}
    parts = {p.pk: p for p in sql.select(Part, id={each.part_id for each in groups})}
    seats = _seats_by_group([group.pk for group in groups])
    rounds = {r.group_id: r for r in raw_sql.current_rounds(groups)}
    moves: dict[int, dict[str, Move]] = defaultdict(dict)
    for move in sql.select(Move, round_id=[row.pk for row in rounds.values()]):
        moves[move.round_id][move.role] = move

    states = {}
    for group in groups:
        row = rounds[group.pk]
        room, part, made = rooms[group.room_id], parts[group.part_id], moves[row.pk]
        round_state = round_state_of(row, made.values())
        states[group.pk] = GroupState(room, part, group, row, round_state, seats[group.pk], made)
    for deadline in sql.select(Deadline, group_id=states):
        states[deadline.group_id].deadlines[deadline.role] = deadline
    for group_id, choice in raw_sql.last_heavy_moves(groups).items():
        states[group_id].last_heavy_move = choice
    return list(states.values())


def _seats_by_group(group_ids: Collection[int]) -> dict[int, dict[str, Seat]]:
    seats = sql.select(Seat, group_id=group_ids)
    seated = [seat.player_id for seat in seats if seat.player_id]
    players = {player.pk: player for player in sql.select(Player, id=seated)}
    by_group: dict[int, dict[str, Seat]] = defaultdict(dict)
    for seat in sorted(seats, key=lambda seat: SEATS.index(seat.role)):
        Seat.player.field.set_cached_value(seat, players.get(seat.player_id or 0))
        by_group[seat.group_id][seat.role] = seat
    return by_group
