"""Making a room, for a class or for one player."""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from games.accounts.models import Visitor
from games.accounts.quotas import check_quota
from games.catalog import lesson_lookup
from games.catalog.models import Entry, Lesson, PolicySet, Sequence
from games.catalog.sequences import Arrangement, Step
from games.classroom.lesson_cache import PartSetup
from games.classroom.models import Clock, Player, Room
from games.classroom.services.play import rematching, round_flow
from games.classroom.services.rooms import plans
from games.labels.models import as_keywords
from server_sim import lessons
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.lessons.questions import Questions, questions_around
from server_sim.play.bots import Lineup
from server_sim.play.bots.recorded import Recording
from server_sim.play.draws import is_eventful
from server_sim.play.hints import Hints

MAX_SEEDS_TRIED = 100
# JSON readers hold whole numbers exactly up to about here.
MAX_SEED = 10**15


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
    seed: int | None = None
    rematches: bool = False
    asks_lessons_questions: bool = False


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
    steps = [(played, Step(lessons=tuple(row.slug for row in rows), practice=practice))]
    return _class_room(teacher, rows[0], str(rows[0]), steps, options, [*rows, levers])


def for_sequence(teacher: Visitor, sequence: Sequence, options: Options) -> Room:
    return for_steps(teacher, lesson_lookup.resolve_steps(sequence, teacher), options, sequence)


def for_steps(
    teacher: Visitor,
    stops: list[lesson_lookup.ResolvedStep],
    options: Options,
    sequence: Sequence | None = None,
) -> Room:
    steps = [(stop.lessons, stop.step) for stop in stops]
    rows = [row for stop in stops for row in stop.rows]
    return _class_room(
        teacher, rows[0], str(sequence or rows[0]), steps, options, [sequence, *rows]
    )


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
    room = Room(
        **visitor.as_owner(),
        title=str(row),
        lesson=row,
        keywords=_keywords([row]),
        seed=seed_for([[lesson]]),
        hints=hints.value,
    )
    player = Player(visitor=visitor.token, nickname=nickname)
    begin_alone(room, PartSetup.of([lesson], Arrangement()), seat, player)
    return room


def begin_alone(
    room: Room,
    setup: PartSetup,
    seat: str,
    player: Player,
    recordings: Mapping[str, Recording] | None = None,
) -> None:
    """Saves a new room and its one player. Bots or `recordings` take the other seats."""
    # A clock waits until its player has read the story.
    room.status = Room.Status.PAUSED if setup.live else Room.Status.PLAYING
    room.paused_at = timezone.now() if setup.live else None
    room.save()
    part = room.parts.create(number=1, contents=setup.to_json(), started_at=timezone.now())
    player.room = room
    player.save()
    state = round_flow.open_group(room, part, 1, {seat: player})
    for name, recording in (recordings or {}).items():
        state.seats[name].recording = recording.model_dump(mode="json")
        state.seats[name].save(update_fields=["recording"])
    round_flow.advance(state)
    # Overdue, so that it begins with the short count that follows a pause.
    Clock.objects.filter(part=part).update(due_at=room.created_at - timedelta(days=1))


def from_plan(teacher: Visitor, plan: plans.RoomPlan, seed: int | None = None, **more: Any) -> Room:
    played = [list(setup.lessons) for setup, _note in plan.parts]
    return plans.create_room(teacher, plan, seed_for(played) if seed is None else seed, **more)


def _class_room(
    teacher: Visitor,
    first: Lesson,
    title: str,
    steps: list[tuple[list[lessons.Lesson], Step]],
    options: Options,
    made_from: Iterable[Entry | None],
) -> Room:
    games = [(played, step) for played, step in steps if played]
    if options.rematches:
        rematching.check_can_be_rematched(each for played, _step in games for each in played)
    settings = plans.RoomSettings(
        title=options.title or title,
        keywords=_keywords(made_from),
        move_seconds=(options.move_seconds or first.move_seconds) if options.has_timer else None,
        has_own_timer=bool(options.move_seconds) or not options.has_timer,
        hints=options.hints,
        is_lockstep=options.is_lockstep and not options.rematches,
        rematches=options.rematches,
        has_chat=options.has_chat,
        asks_student_id=options.asks_student_id,
    )
    parts = [
        (PartSetup.of([_with_bots(each, options.bots) for each in played], step), step.note)
        for played, step in games
    ]
    questions = [
        plans.PlannedQuestions(
            part=min(place, len(parts) - 1), is_after=is_after or place == len(parts), asked=asked
        )
        for place, is_after, asked in _questions_in(steps, options)
    ]
    plan = plans.RoomPlan(settings=settings, parts=parts, questions=questions)
    return from_plan(teacher, plan, options.seed, lesson=first)


def _questions_in(
    steps: list[tuple[list[lessons.Lesson], Step]], options: Options
) -> Iterator[tuple[int, bool, Questions]]:
    """Each with the place of a part, from 0, and whether it comes after that part."""
    place = 0
    for played, step in steps:
        if step.questions:
            yield place, False, Questions.of(step.questions)
            continue
        if (options.asks_lessons_questions or step.asks_lessons_questions) and len(played) == 1:
            before, after = questions_around(played[0])
            yield from ((place, False, before), (place, True, after))
        place += 1


def _keywords(made_from: Iterable[Entry | None]) -> str:
    used = [entry for entry in made_from if entry]
    for lesson in [each for each in used if isinstance(each, Lesson)]:
        used += filter(None, (lesson.server, lesson.heavy, lesson.light))
    return as_keywords(name for entry in used for name in (entry.name, str(entry)))


def seed_for(parts: list[list[lessons.Lesson]]) -> int:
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
