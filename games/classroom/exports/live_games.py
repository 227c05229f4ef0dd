"""A room's live games as tables: every action, and the final scores."""

from collections.abc import Callable, Iterator, Mapping

from django.db.models import QuerySet

from games.classroom.exports.rounds import COLUMNS
from games.classroom.models import Part, Room
from games.classroom.queries.live_games import Score
from games.exports.tables import ExportTable
from server_sim.live.actions import ActionKind, role_of_user

_WHERE = {
    "part": "The lesson's place in the room, from 1",
    "server": "The group's number, or 0 for a server that the whole class shares",
}
_WHO = {
    "user": "The seat. On the class's server, the group's number comes first, as in 7.A",
    "player_id": "The student's number in this room; empty for a bot's seat, and for the teacher",
    "nickname": "The student's nickname",
}
ACTIONS = {
    **_WHERE,
    "tick": "The ticks that had passed",
    "second": "The same in seconds of play",
    **_WHO,
    "made_by": "player, bot, or timeout for a bot that stood in for a student who had left",
    "kind": "start, draft, on_demand, kill, shut_down, ask, grant, refuse, switch_on, switch_off, "
    "or predict (the workers that the other user will start next)",
    "job": "The user's job that it is about, from 1",
    "workers": "The workers chosen, or predicted",
    "nice": "The nice value chosen",
    "target": "The lever, or the user whose request was answered",
}
SCORES = {
    **_WHERE,
    **_WHO,
    "role": "A, B or LA",
    "points": "The points at the end",
    "finished": "The jobs that were finished",
    "missed": "B's jobs that were not, by their deadline, with those handed in as drafts",
    "lost_work": "The work done on jobs that were killed or missed",
    "bill": "In LA's row: what the rules cost",
    "by_student": "1 if the student made at least half of the seat's moves, and is ranked; else 0",
    "hints": COLUMNS["hints"],
}


def tables(
    room: Room, names: Mapping[int, str], scores_once: Callable[[], list[Score]]
) -> dict[str, ExportTable]:
    """None for a room with no live lesson."""
    parts = [part for part in room.parts.all() if part.setup.live]
    players = {pk: (number, names[pk]) for number, pk in enumerate(names, start=1)}

    def actions() -> Iterator[list[object]]:
        return (row for _room_id, row in rows_of(Room.objects.filter(pk=room.pk), players))

    def scores() -> Iterator[list[object]]:
        for each in scores_once():
            yield [
                *(each.part.number, each.server, each.user),
                *players.get(each.player_id or 0, (None, None)),
                *(role_of_user(each.user).value, each.points, *each.more, each.is_counted),
                room.hints,
            ]

    return (
        {"deeds": ExportTable(ACTIONS, actions), "scores": ExportTable(SCORES, scores)}
        if parts
        else {}
    )


def rows_of(
    rooms: QuerySet[Room], players: Mapping[int, tuple[int, str]]
) -> Iterator[tuple[int, list[object]]]:
    """Each action with its room's id. `players` has the number and the name of each one."""
    for part in Part.objects.filter(room__in=rooms, clock__isnull=False):
        beat = part.setup.live.ticks_per_second if part.setup.live else 1
        for row in part.actions.exclude(kind=ActionKind.OPEN).iterator():
            when = part.number, row.server, row.tick, row.tick / beat, row.user
            who = players.get(row.player_id or 0, (None, None))
            move = (row.workers, row.nice) if row.workers else (None, None)
            what = row.source, row.kind, row.number or None, *move, row.target
            yield part.room_id, [*when, *who, *what]
