"""Making a room, for a class or for one player."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from games.accounts.models import Visitor
from games.accounts.quotas import check_quota
from games.catalog import lesson_lookup
from games.catalog.models import Entry, Lesson, PolicySet, Sequence
from games.catalog.sequences import Arrangement, Step
from games.classroom import codes
from games.classroom.lesson_cache import PartSetup
from games.classroom.models import Clock, Part, Player, Room
from games.classroom.services.play import round_flow
from games.labels.models import as_keywords
from server_sim import lessons
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.play.bots import Lineup
from server_sim.play.draws import is_eventful
from server_sim.play.hints import Hints

MAX_SEEDS_TRIED = 100


@dataclass(frozen=True)
class Options:
    """What is not given is as each lesson says. So is each bot that `bots` does not name."""

    title: str = ""
    move_seconds: int | None = None
    has_timer: bool = True
    is_lockstep: bool = False
    has_chat: bool = False
    asks_student_id: bool = False
    bots: Lineup | None = None
    hints: Hints = Hints.EFFECTS


def for_lessons(
    teacher: Visitor,
    rows: list[Lesson],
    options: Options,
    *,
    rounds: int | None = None,
    levers: PolicySet | None = None,
    practice: bool = False,
) -> Room:
    """With several, each group is drawn one of them."""
    changes = {"rounds": rounds, "levers": levers and levers.as_levers()}
    played = [lesson_lookup.playable(row, **changes) for row in rows]
    steps = [(played, Arrangement(practice=practice))]
    return _class_room(teacher, rows[0], str(rows[0]), steps, options, [*rows, levers])


def for_sequence(teacher: Visitor, sequence: Sequence, options: Options) -> Room:
    stops = lesson_lookup.resolve_steps(sequence, teacher)
    steps: list[tuple[list[lessons.Lesson], Arrangement]] = [(s.lessons, s.step) for s in stops]
    used = [sequence, *(row for stop in stops for row in stop.rows)]
    return _class_room(teacher, stops[0].rows[0], str(sequence), steps, options, used)


@transaction.atomic
def for_one(
    visitor: Visitor,
    row: Lesson,
    seat: str,
    nickname: str,
    bots: Lineup | None = None,
    hints: Hints = Hints.EFFECTS,
) -> Room:
    lesson = _with_bots(lesson_lookup.playable(row), bots)
    if seat not in lesson.rules.seats:
        raise RefusedError("no_seat", _("This lesson has no seat for %(role)s.", role=str(seat)))
    check_quota(Room, visitor)
    room = Room.objects.create(
        **visitor.as_owner(),
        title=str(row),
        lesson=row,
        keywords=_keywords([row]),
        seed=_seed_for([[lesson]]),
        hints=hints.value,
        # A clock waits until its player has read the story.
        status=Room.Status.PAUSED if lesson.rules.live else Room.Status.PLAYING,
        paused_at=timezone.now() if lesson.rules.live else None,
    )
    contents = PartSetup.of([lesson], Arrangement()).to_json()
    part = room.parts.create(number=1, contents=contents, started_at=timezone.now())
    player = Player.objects.create(room=room, visitor=visitor.token, nickname=nickname)
    round_flow.advance(round_flow.open_group(room, part, 1, {seat: player}))
    # Overdue, so that it begins with the short count that follows a pause.
    Clock.objects.filter(part=part).update(due_at=room.created_at - timedelta(days=1))
    return room


def unused_code() -> str:
    """Codes are never reused, so an old link cannot lead into a new class."""
    return codes.new_code(
        codes.ROOM_CODE_LENGTH, lambda code: Room.objects.filter(code=code).exists()
    )


@transaction.atomic
def _class_room(
    teacher: Visitor,
    first: Lesson,
    title: str,
    steps: list[tuple[list[lessons.Lesson], Arrangement]],
    options: Options,
    made_from: Iterable[Entry | None],
) -> Room:
    room = Room.objects.create(
        **teacher.as_owner(),
        title=options.title or title,
        lesson=first,
        keywords=_keywords(made_from),
        code=unused_code(),
        seed=_seed_for([played for played, _how in steps]),
        move_seconds=(options.move_seconds or first.move_seconds) if options.has_timer else None,
        has_own_timer=bool(options.move_seconds) or not options.has_timer,
        hints=options.hints.value,
        is_lockstep=options.is_lockstep,
        has_chat=options.has_chat,
        asks_student_id=options.asks_student_id,
    )
    Part.objects.bulk_create(
        Part(
            room=room,
            number=number,
            contents=PartSetup.of(
                [_with_bots(each, options.bots) for each in played], how
            ).to_json(),
            note=how.note if isinstance(how, Step) else "",
        )
        for number, (played, how) in enumerate(steps, start=1)
    )
    return room


def _keywords(made_from: Iterable[Entry | None]) -> str:
    used = [entry for entry in made_from if entry]
    for lesson in [each for each in used if isinstance(each, Lesson)]:
        used += filter(None, (lesson.server, lesson.heavy, lesson.light))
    return as_keywords(name for entry in used for name in (entry.name, str(entry)))


def _seed_for(parts: list[list[lessons.Lesson]]) -> int:
    """All groups get the same draws, so a seed with few jobs would leave every B idle."""
    games = [
        (at, each.rules) for at, own in enumerate(parts) for each in own if not each.rules.live
    ]
    dull: dict[int, int] = {}
    while len(dull) < MAX_SEEDS_TRIED and 0 not in dull.values():
        seed = secrets.randbits(48)
        dull[seed] = sum(not is_eventful(rules, seed + at) for at, rules in games)
    return min(dull, key=dull.__getitem__)


def _with_bots(lesson: lessons.Lesson, bots: Lineup | None) -> lessons.Lesson:
    named = bots.model_dump(exclude_unset=True) if bots else {}
    return lesson.model_copy(update={"bots": lesson.bots.model_copy(update=named)})
