"""Every query that is written in SQL. A whole class makes these at once, so querysets are too slow.

Callers pass ids and get rows back. `games.core.sql` runs the queries.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from games.classroom.models import (
    Deadline,
    Group,
    LoggedAction,
    Move,
    Part,
    Player,
    Room,
    Round,
    Seat,
)
from games.core.round_trips import read_together
from games.core.sql import Layout, among, fetch, found_by, layout_of, select_where
from server_sim.play.choices import Choice, Role, choice_of


def lock_groups_of_players(player_ids: Collection[int]) -> list[Group]:
    """Locks and returns the groups in which these players have a seat now."""
    seats = (
        f"SELECT group_id FROM classroom_seat WHERE is_current AND {among('player_id', player_ids)}"
    )
    return select_where(Group, found_by("id", seats), lock=True)


class GroupRows(NamedTuple):
    """The rounds are the current ones, without their charts, and the moves are of those rounds.

    `last_heavy_moves` has what A played in the round before, by the group's id.
    """

    rooms: list[Room]
    parts: list[Part]
    seats: list[Seat]
    players: list[Player]
    rounds: list[Round]
    moves: list[Move]
    deadlines: list[Deadline]
    last_heavy_moves: dict[int, Choice]


def rows_of_groups(groups: Collection[Group]) -> GroupRows:
    """All in one round trip."""
    theirs, current = among("group_id", [group.pk for group in groups]), _rounds_of(groups)
    wanted: list[tuple[Layout[Any], str]] = [
        (layout_of(Room), among("id", {group.room_id for group in groups})),
        (layout_of(Part), among("id", {group.part_id for group in groups})),
        (layout_of(Seat), theirs),
        (layout_of(Player), found_by("id", f"SELECT player_id FROM classroom_seat WHERE {theirs}")),
        (layout_of(Round, ("chart",)), current),
        (layout_of(Move), found_by("round_id", f"SELECT id FROM classroom_round WHERE {current}")),
        (layout_of(Deadline), theirs),
    ]
    last_heavy = (
        "SELECT group_id, action, workers, nice, asks, lever, requested_time FROM classroom_round "
        f"JOIN classroom_move ON round_id = classroom_round.id AND role = '{Role.A}' "
        f"WHERE {_rounds_of(groups, back=1)}"
    )
    *fetched, moves = read_together([*(each.where(where) for each, where in wanted), last_heavy])
    found: list[Any] = [each.rows(own) for (each, _), own in zip(wanted, fetched, strict=True)]
    found.append({group_id: choice_of(*move) for group_id, *move in moves})
    return GroupRows(*found)


def scored_rounds(group_ids: Collection[int]) -> list[Round]:
    return select_where(Round, f"{among('group_id', group_ids)} AND outcome IS NOT NULL")


def due_deadlines(most: int) -> list[Deadline]:
    """The earliest of those that have passed, in rooms that are being played."""
    due = (
        "SELECT due.id FROM classroom_deadline AS due "
        "JOIN classroom_group AS own ON own.id = group_id "
        "JOIN classroom_room AS room ON room.id = room_id "
        f"WHERE due_at <= %s AND status = '{Room.Status.PLAYING}' ORDER BY due_at LIMIT {most:d}"
    )
    found = select_where(Deadline, f"id IN ({due})", _now())
    return sorted(found, key=lambda deadline: deadline.due_at)


def groups_that_have_chatted(group_ids: Collection[int]) -> list[int]:
    query = f"SELECT DISTINCT group_id FROM classroom_message WHERE {among('group_id', group_ids)}"
    return [group_id for (group_id,) in fetch(query)]


def other_players(room_id: int, player_id: int) -> list[tuple[str, str, bool]]:
    """The nickname and personal code of everyone else in the room, and whether they are removed."""
    return fetch(
        "SELECT nickname, personal_code, removed FROM classroom_player "
        f"WHERE room_id = {room_id:d} AND id <> {player_id:d}"
    )


def sequences_and_statuses(player_ids: Collection[int]) -> list[tuple[int, int | None, str, str]]:
    """Each player's id, their group's sequence number if they have a seat, and the room's standing.

    Players who are removed or deleted are left out.
    """
    return fetch(
        "SELECT player.id, sequence, status, asking FROM classroom_player AS player "
        "JOIN classroom_room AS room ON room.id = player.room_id "
        "LEFT JOIN classroom_seat ON player_id = player.id AND is_current "
        "LEFT JOIN classroom_group ON classroom_group.id = group_id "
        f"WHERE {among('player.id', player_ids)} AND NOT removed"
    )


def browser_tokens(player_ids: Collection[int]) -> dict[int, str]:
    """The token of the one browser that may act for each player. A deleted player has none."""
    return dict(fetch(f"SELECT id, visitor FROM classroom_player WHERE {among('id', player_ids)}"))


def mark_seen(player_ids: Collection[int]) -> None:
    """Notes that these players are online now."""
    # A row that is being written can wait for next time; waiting for it could deadlock.
    free = " FOR NO KEY UPDATE SKIP LOCKED" if connection.features.has_select_for_update else ""
    fetch(
        "UPDATE classroom_player SET last_seen = %s "
        f"WHERE id IN (SELECT id FROM classroom_player WHERE {among('id', player_ids)}{free})",
        [_now()],
    )


def part_statuses(part_ids: Collection[int]) -> dict[int, tuple[bool, bool]]:
    """Whether each part is being played, and whether it has ended."""
    found = fetch(
        "SELECT part.id, status, ended_at FROM classroom_part AS part "
        f"JOIN classroom_room AS room ON room.id = room_id WHERE {among('part.id', part_ids)}"
    )
    return {pk: (status == Room.Status.PLAYING and not end, bool(end)) for pk, status, end in found}


def groups_in_part(part_id: int) -> dict[int, tuple[int, int]]:
    """Each group's number and treatment, by its id."""
    query = "SELECT id, number, treatment FROM classroom_group WHERE part_id = %s"
    return {pk: (number, treatment) for pk, number, treatment in fetch(query, [part_id])}


def seat_in_part(player_id: int, part_id: int) -> tuple[int, str] | None:
    """The number of the player's group and the name of their seat."""
    found = fetch(
        "SELECT number, role FROM classroom_seat JOIN classroom_group AS own ON own.id = group_id "
        "WHERE player_id = %s AND part_id = %s",
        [player_id, part_id],
    )
    return next(iter(found), None)


def actions_between(part_id: int, after: int, until: int) -> list[LoggedAction]:
    """A stretch of a live part's log, by place in the log."""
    return select_where(
        LoggedAction, "part_id = %s AND place > %s AND place <= %s", part_id, after, until
    )


def _now() -> object:
    return connection.ops.adapt_datetimefield_value(timezone.now())


def _rounds_of(groups: Iterable[Group], back: int = 0) -> str:
    """A condition that the index answers, however many rounds lie behind."""
    by_number = defaultdict(list)
    for group in groups:
        by_number[group.round_number - back].append(group.pk)
    return " OR ".join(
        f"(number = {n:d} AND {among('group_id', ids)})" for n, ids in by_number.items()
    )
