"""A live part's log, read back: for a debrief, for a review and for an export."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from games.classroom.live.log import server_of, user_of
from games.classroom.models import Clock, Deed, Move, Part, Room, Seat
from games.history.tidy import TidyTable
from server_sim.lessons.debrief.live import Record
from server_sim.live import replaying, sight
from server_sim.live.deeds import Kind, role_of_user
from server_sim.live.game import Game

_WHERE = {
    "part": "The lesson's place in the room, from 1",
    "server": "The group's number, or 0 for a server that the whole class shares",
}
_WHO = {
    "user": "The seat. On the class's server, the group's number comes first, as in 7.A",
    "player_id": "The student's number in this room; empty for a bot's seat, and for the teacher",
    "nickname": "The student's nickname",
}
DEEDS = {
    **_WHERE,
    "tick": "The ticks that had passed",
    "second": "The same in seconds of play",
    **_WHO,
    "made_by": "player, bot, or timeout for a bot that stood in for a student who had left",
    "kind": "start, on_demand, kill, shut_down, ask, grant, refuse, switch_on or switch_off",
    "job": "The user's job that it is about, from 1",
    "workers": "The workers chosen",
    "nice": "The nice value chosen",
    "target": "The lever, or the user whose request was answered",
}
SCORES = {
    **_WHERE,
    **_WHO,
    "role": "A, B or LA",
    "points": "The points at the end",
    "finished": "The jobs that were finished",
    "missed": "B's jobs that were not, by their deadline",
    "lost_work": "The work done on jobs that were killed or missed",
    "bill": "In LA's row: what the rules cost",
    "by_student": "1 if the student made at least half of the seat's moves, and is ranked; else 0",
}


class Score(NamedTuple):
    """`more` are the columns of `SCORES` from `finished` to `bill`."""

    part: Part
    server: int
    user: str
    player_id: int | None
    is_counted: bool
    points: float
    more: list[object]


def ticks_played(part: Part) -> int:
    return Clock.objects.filter(part=part).values_list("tick", flat=True).first() or 0


def records_of(part: Part, server: int | None = None) -> dict[int, tuple[int, Record]]:
    """The treatment and the record of each server, or of one."""
    treatments = {server_of(part, g.number): g.treatment for g in part.groups.all()}
    logs: dict[int, list[Deed]] = defaultdict(list)
    for row in (
        part.deeds.all() if server is None else part.deeds.filter(server=server)
    ).iterator():
        logs[row.server].append(row)
    seated: dict[int, dict[str, int]] = defaultdict(dict)
    seats = Seat.objects.filter(group__part=part, player__isnull=False)
    for group, role, who in seats.values_list("group__number", "role", "player"):
        seated[server_of(part, group)][user_of(part, group, role)] = who
    sitting = {who for own in seated.values() for who in own.values()}
    # A student who was removed has no seat any more, but the log tells which they had.
    for number, log in logs.items():
        for row in reversed(log):
            if row.player_id and row.player_id not in sitting and row.user not in seated[number]:
                seated[number][row.user] = row.player_id
                sitting.add(row.player_id)
    return {n: (treatments[n], _record(n, log, seated[n])) for n, log in logs.items()}


def film_of(part: Part, group: int) -> sight.Json:
    [(treatment, record)] = records_of(part, server_of(part, group)).values()
    return replaying.film(_new_game(part, treatment, record), record.entries, ticks_played(part))


def final_scores(room: Room) -> list[Score]:
    """For each seat of each live part. It plays every game again, so keep the answer."""
    found = []
    for part in (each for each in room.parts.all() if each.setup.live):
        until = ticks_played(part)
        for number, (treatment, record) in sorted(records_of(part).items()):
            game = replaying.played(_new_game(part, treatment, record), record.entries, until)
            students = {**record.students, **record.absent}
            for name, points, more in _figures(game):
                is_counted = name in record.students
                found.append(
                    Score(part, number, name, students.get(name), is_counted, points, more)
                )
    return found


def tables(
    room: Room, names: Mapping[int, str], scores_once: Callable[[], list[Score]]
) -> dict[str, TidyTable]:
    """None for a room with no live lesson."""
    parts = [part for part in room.parts.all() if part.setup.live]
    players = {pk: (number, names[pk]) for number, pk in enumerate(names, start=1)}

    def deeds() -> Iterator[list[object]]:
        for part in parts:
            beat = part.setup.live.ticks_per_second if part.setup.live else 1
            for row in part.deeds.exclude(kind=Kind.OPEN).iterator():
                move = (row.workers, row.nice) if row.kind == Kind.START else (None, None)
                yield [
                    *(part.number, row.server, row.tick, row.tick / beat, row.user),
                    *players.get(row.player_id or 0, (None, None)),
                    *(row.source, row.kind, row.number or None, *move, row.target),
                ]

    def scores() -> Iterator[list[object]]:
        for each in scores_once():
            yield [
                *(each.part.number, each.server, each.user),
                *players.get(each.player_id or 0, (None, None)),
                *(role_of_user(each.user).value, each.points, *each.more, each.is_counted),
            ]

    return {"deeds": TidyTable(DEEDS, deeds), "scores": TidyTable(SCORES, scores)} if parts else {}


def _new_game(part: Part, treatment: int, record: Record) -> Game:
    return Game(part.games[treatment - 1].settings, part.seed_in(part.room), record.group)


def _figures(game: Game) -> Iterator[tuple[str, float, list[object]]]:
    for name, user in game.users.items():
        tally = user.tally
        yield name, game.points_of(user), [tally.finished, tally.missed, tally.lost_work, None]
    yield "LA", game.points()["LA"], [None, None, None, game.bill]


def _record(server: int, log: list[Deed], seated: dict[str, int]) -> Record:
    """A seat counts as its student's if they made half of its deeds or more, or it made none."""
    made = Counter((row.user, row.player_id) for row in log if row.source == Move.Source.PLAYER)
    in_all = Counter(row.user for row in log if row.kind != Kind.OPEN)
    present = {user: who for user, who in seated.items() if 2 * made[user, who] >= in_all[user]}
    absent = {user: who for user, who in seated.items() if user not in present}
    return Record(server, [row.entry for row in log], present, absent)
