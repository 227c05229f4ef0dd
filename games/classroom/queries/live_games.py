"""A live part's log, read back as games: for a debrief, a review or an export."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from games.classroom.models import Clock, LoggedAction, Move, Part, Room, Seat
from games.classroom.models.live import server_of, user_of
from games.core import sql
from server_sim.lessons.debrief.live import Record
from server_sim.live import replaying, visibility
from server_sim.live.actions import ActionKind
from server_sim.live.game import LiveGame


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
    logs: dict[int, list[LoggedAction]] = defaultdict(list)
    where = {"part_id": part.pk} | ({} if server is None else {"server": server})
    for row in sorted(sql.select(LoggedAction, **where), key=lambda row: row.place):  # type: ignore[arg-type]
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


def replay_frames(part: Part, group: int) -> visibility.Json:
    [(treatment, record)] = records_of(part, server_of(part, group)).values()
    return replaying.frames(_new_game(part, treatment, record), record.entries, ticks_played(part))


def final_scores(room: Room) -> list[Score]:
    """For each seat of each live part. It plays every game again, so keep the answer."""
    found = []
    for part in (each for each in room.parts.all() if each.setup.live):
        until = ticks_played(part)
        for number, (treatment, record) in sorted(records_of(part).items()):
            game = replaying.replay_log(_new_game(part, treatment, record), record.entries, until)
            students = {**record.students, **record.absent}
            for name, points, more in _figures(game):
                is_counted = name in record.students
                found.append(
                    Score(part, number, name, students.get(name), is_counted, points, more)
                )
    return found


def _new_game(part: Part, treatment: int, record: Record) -> LiveGame:
    return LiveGame(part.games[treatment - 1].settings, part.seed_in(part.room), record.group)


def _figures(game: LiveGame) -> Iterator[tuple[str, float, list[object]]]:
    for name, user in game.users.items():
        tally = user.tally
        yield name, game.points_of(user), [tally.finished, tally.missed, tally.lost_work, None]
    yield "LA", game.points()["LA"], [None, None, None, game.bill]


def _record(server: int, log: list[LoggedAction], seated: dict[str, int]) -> Record:
    """A seat counts as its student's if they made half of its actions or more, or it made none."""
    moves = [row for row in log if row.kind not in (ActionKind.OPEN, ActionKind.PREDICT)]
    made = Counter((row.user, row.player_id) for row in moves if row.source == Move.Source.PLAYER)
    in_all = Counter(row.user for row in moves)
    present = {user: who for user, who in seated.items() if 2 * made[user, who] >= in_all[user]}
    absent = {user: who for user, who in seated.items() if user not in present}
    return Record(server, [row.entry for row in log], present, absent)
