"""The debrief of a live lesson, from its games played again."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from statistics import fmean, multimode
from typing import Literal

from pydantic import BaseModel

from server_sim import quantities
from server_sim.i18n import Phrase, Sentence, listed, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.lessons.lesson import Lesson
from server_sim.lessons.verdict import Verdict, check_claim
from server_sim.live import replaying
from server_sim.live.actions import ActionKind, LogEntry, role_of_user
from server_sim.live.allocation import AllocatorCache
from server_sim.live.bot_games import Outlook, outlook, share_on_time
from server_sim.live.game import LiveGame
from server_sim.live.users import User
from server_sim.play.choices import Role
from server_sim.progress import Progress, unwatched

SECONDS_IN_A_STEP = 5


@dataclass(frozen=True)
class Record:
    """One server's log.

    `students` has those who made at least half of their seat's actions, and `absent` the others.
    """

    group: int
    entries: Sequence[LogEntry]
    students: Mapping[str, int]
    absent: Mapping[str, int] = field(default_factory=dict)


class Stretch(BaseModel):
    """The time spent under one set of levers, over all servers. Shares are of the cores."""

    levers: tuple[str, ...]
    minutes: float
    heavy_share: float
    idle: float
    on_time: float | None


class Student(BaseModel):
    """One who was away for most of the game is not ranked, and has the `place` 0."""

    id: int
    role: Role
    points: float
    place: int = 0
    sentences: list[Sentence]


class LiveDebrief(BaseModel):
    """`scores` are the students' means, or the bots' in a role that no student had.

    `over_time` has the seconds, and then the shares of the cores that worked for A and for B.
    `by_bots` is what selfish bots get with the same luck, under no lever and under each.
    """

    version: Literal[1] = 1
    sentences: list[Sentence]
    scores: dict[str, float]
    includes_bots: bool
    bot_roles: list[Role] = []
    on_time: float | None
    idle: float
    bill: float
    over_time: list[tuple[float, float, float]]
    by_policy: list[Stretch]
    by_bots: list[tuple[str, Outlook]]
    students: list[Student]
    verdict: Verdict


@dataclass
class _Sums:
    ticks: int = 0
    heavy: float = 0.0
    light: float = 0.0
    finished: int = 0
    missed: int = 0


@dataclass
class _Class:
    games: list[tuple[LiveGame, Record]] = field(default_factory=list)
    by_step: dict[int, _Sums] = field(default_factory=lambda: defaultdict(_Sums))
    by_levers: dict[frozenset[str], _Sums] = field(default_factory=lambda: defaultdict(_Sums))

    def watch(self, game: LiveGame, record: Record, until: int) -> None:
        self.games.append((game, record))
        step, finished, missed = SECONDS_IN_A_STEP * game.live.ticks_per_second, 0, 0
        for _tick in replaying.ticks_of(game, record.entries, until):
            if not game.users:
                continue
            heavy, *lights = game.samples[-1][: len(game.layers)]
            under, cores = self.by_levers[game.setting.levers], game.setting.server.cores
            for sums in (under, self.by_step[(game.tick - 1) // step]):
                sums.ticks += 1
                sums.heavy += heavy / cores
                sums.light += sum(lights) / cores
            tallies = [user.tally for user in game.users.values() if user.role == Role.B]
            now = sum(each.finished for each in tallies), sum(each.missed for each in tallies)
            under.finished += now[0] - finished
            under.missed += now[1] - missed
            finished, missed = now

    def users(self, role: Role) -> tuple[list[tuple[LiveGame, User]], bool]:
        """The students in a role or, if it had none, the bots. Also whether they are bots."""
        found = [(g, u, u.name in r.students) for g, r in self.games for u in g.users.values()]
        own = [
            (g, u, is_one) for g, u, is_one in found if u.role == role and _counts(g, u.joined_at)
        ]
        are_bots = not any(is_student for _game, _user, is_student in own)
        return [(game, user) for game, user, is_student in own if is_student or are_bots], are_bots

    def administered(self) -> tuple[list[LiveGame], bool]:
        """The games whose LA was a student or, if none was, all. Also whether none was."""
        begun = [(g, r) for g, r in self.games if g.users and _counts(g, g.opened_at or 0)]
        by_students = [game for game, record in begun if Role.LA in record.students]
        return by_students or [game for game, _record in begun], not by_students


def _counts(game: LiveGame, since: int) -> bool:
    """In a mean. Whoever missed most of the game would pull it down."""
    return 2 * since <= game.tick


def debrief_live(
    lesson: Lesson, seed: int, records: Sequence[Record], until: int, progress: Progress = unwatched
) -> LiveDebrief:
    rules, settings, played = lesson.rules, AllocatorCache(lesson.rules), _Class()
    assert rules.live is not None
    for at, record in enumerate(records):
        progress(at / (len(records) + 1))
        played.watch(LiveGame(settings, seed, record.group), record, until)
    (heavy, heavy_are_bots), (light, light_are_bots) = map(played.users, (Role.A, Role.B))
    games, has_no_student_la = played.administered()
    ticks = sum(sums.ticks for sums in played.by_step.values())
    scores = {
        role: fmean(game.points_of(user) for game, user in users)
        for role, users in (("A", heavy), ("B", light))
        if users
    }
    scores |= {"LA": fmean(game.points()["LA"] for game in games)} if games else {}
    # On a server for the whole class, LA is the teacher.
    are_bots = heavy_are_bots, light_are_bots, has_no_student_la and not rules.live.whole_class
    bare = rules.standing_levers
    tried = {"": bare} | {each.key: rules.with_lever(bare, each.key) for each in rules.switches}
    found = LiveDebrief(
        sentences=[],
        scores=scores,
        bot_roles=list(compress(Role, are_bots)),
        includes_bots=heavy_are_bots or light_are_bots,
        on_time=share_on_time([user for _game, user in light]),
        idle=1 - sum(s.heavy + s.light for s in played.by_step.values()) / ticks if ticks else 1,
        bill=fmean(game.bill for game in games) if games else 0,
        over_time=[
            ((step + 0.5) * SECONDS_IN_A_STEP, sums.heavy / sums.ticks, sums.light / sums.ticks)
            for step, sums in sorted(played.by_step.items())
        ],
        by_policy=[
            Stretch(
                levers=tuple(sorted(levers - bare)),
                minutes=sums.ticks / rules.live.ticks_per_second / 60,
                heavy_share=sums.heavy / sums.ticks,
                idle=1 - (sums.heavy + sums.light) / sums.ticks,
                on_time=sums.finished / jobs if (jobs := sums.finished + sums.missed) else None,
            )
            for levers, sums in sorted(played.by_levers.items(), key=lambda each: -each[1].ticks)
        ],
        by_bots=[(key, outlook(settings, on, seed=seed, until=until)) for key, on in tried.items()],
        students=_students(played, scores),
        verdict=check_claim(lesson),
    )
    return found.model_copy(update={"sentences": list(_narration(found, played, ticks))})


def _narration(found: LiveDebrief, played: _Class, ticks: int) -> Iterator[Phrase]:
    if not ticks:
        yield _("The game had not begun, so there is nothing to tell.")
        return
    if found.includes_bots:
        yield _("Bots’ moves are in these figures.")
    heavy = played.users(Role.A)[0]
    chosen = {(game.group, user.name) for game, user in heavy}
    actions = [
        entry.action
        for game, record in played.games
        for entry in record.entries
        if (game.group, entry.user) in chosen
    ]
    if starts := [action.workers for action in actions if action.kind == ActionKind.START]:
        yield _(
            "A started %(mean)s workers on average, and most often %(most)s.",
            mean=numeral(fmean(starts), 0),
            most=listed([numeral(each) for each in sorted(multimode(starts))]),
        )
    if found.on_time is not None:
        yield _("B met %(share)s of its deadlines.", share=percent(found.on_time))
    if drafts := sum(user.tally.drafts for _game, user in played.users(Role.B)[0]):
        yield _("B settled for a draft %(times)s.", times=quantities.times(drafts))
    yield _("%(share)s of the cores idled, or were lost to swapping.", share=percent(found.idle))
    if lost := sum(user.tally.lost_work for _game, user in heavy):
        done = sum(user.tally.work + user.done for _game, user in heavy)
        yield _(
            "A lost %(share)s of its work by killing jobs.", share=percent(lost / (lost + done))
        )
    if stops := sum(
        user.tally.shutdowns for game, _r in played.games for user in game.users.values()
    ):
        yield _("B shut a server down %(times)s.", times=quantities.times(stops))


def _students(played: _Class, means: Mapping[str, float]) -> list[Student]:
    ranked: list[Student] = []
    absent: list[Student] = []
    for game, record in played.games:
        for name, who in {**record.students, **record.absent}.items():
            if name == Role.LA or name in game.users:
                user = game.users.get(name)
                points = game.points_of(user) if user else game.points()["LA"]
                told = list(_about(game, user, points))
                student = Student(id=who, role=role_of_user(name), points=points, sentences=told)
                (absent if name in record.absent else ranked).append(student)
    for student in ranked:
        peers = [each.points for each in ranked if each.role == student.role]
        student.place = 1 + sum(points > student.points + 1e-9 for points in peers)
        if len(peers) > 2 and student.role in means:
            mean = numeral(means[student.role], 0)
            student.sentences.append(_("The class’s mean in your role was %(mean)s.", mean=mean))
    for student in absent:
        student.sentences.append(_("A bot made most of your seat’s moves, so you are not ranked."))
    order = list(Role)
    return sorted(ranked + absent, key=lambda s: (order.index(s.role), not s.place, s.place))


def _about(game: LiveGame, user: User | None, points: float) -> Iterator[Phrase]:
    yield _("You scored %(points)s.", points=quantities.points(points, 0))
    if user is None:
        yield _("Your rules cost %(points)s.", points=quantities.points(game.bill, 0))
    elif user.role == Role.A:
        yield _("You finished %(jobs)s.", jobs=quantities.jobs(user.tally.finished))
    else:
        jobs = user.tally.finished + user.tally.missed
        yield _(
            "You finished %(count)s of %(jobs)s in time.",
            count=user.tally.finished,
            jobs=quantities.jobs(jobs),
        )
