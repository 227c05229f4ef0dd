"""Row locks on rooms, groups and live clocks. Call these inside a transaction.

Locks are always taken in one order, so that no two transactions deadlock: the room, then its
groups by id, then its clock. A player's row is written only after their group is locked.
On SQLite the transaction itself holds the database's one write lock.
"""

from collections.abc import Collection

from django.db.models import QuerySet

from games.classroom.group_state import GroupState
from games.classroom.models import Clock, Group, Room
from games.classroom.queries import raw_sql
from games.classroom.queries.groups import load_groups
from games.core import sql


def lock_room(room_id: int) -> Room:
    """Locks the room's own row. Raises `Room.DoesNotExist` if it has been deleted."""
    return sql.get(Room, room_id, lock=True)


def lock_groups(groups: QuerySet[Group]) -> list[GroupState]:
    """Locks these groups, and returns the state of each as it is once the lock is held."""
    return load_groups(groups.order_by("pk").select_for_update(no_key=True))


def lock_seats(player_ids: Collection[int]) -> dict[int, tuple[GroupState, str]]:
    """Locks these players' groups. Returns the group's state and the seat of all who sit there."""
    return {
        player.pk: (state, name)
        for state in load_groups(raw_sql.lock_groups_of_players(player_ids))
        for name, player in state.players.items()
        # The room may have gone on to its next part while we waited for the lock.
        if state.seats[name].is_current
    }


def lock_clocks(part_ids: Collection[int]) -> dict[int, Clock]:
    """Locks the clocks of those parts that are live, and returns them by the part's id."""
    return {clock.part_id: clock for clock in sql.select(Clock, part_id=part_ids, lock=True)}
