"""Finding a classmate's earlier game, to be played against."""

from random import Random

from django.db.models import F, Q, QuerySet

from games.accounts.models import digest_of
from games.accounts.rate_limits import in_cache
from games.catalog.sequences import MAX_TREATMENTS
from games.classroom.group_state import round_state_of
from games.classroom.models import Move, Part, Round, Seat
from games.classroom.queries.rounds import counted_rounds
from games.core import sql
from games.courses.models import Course, Student
from server_sim.lessons import Lesson
from server_sim.play.bots.recorded import RecordedMove, Recording
from server_sim.play.choices import role_of, seat_of
from server_sim.play.rules import Rules
from server_sim.play.visibility import observe

# Of the latest games, so that a large course costs no more than a small one.
MAX_CANDIDATES = 30
# With this many, a newer game adds little, so the search is not made again for a while.
ENOUGH_CANDIDATES = 10
SECONDS_CANDIDATES_ARE_KEPT = 120


def recordings_for(student: Student, lesson: Lesson, own_seat: str) -> dict[str, Recording]:
    """For each other seat whose role a classmate has played in this lesson, drawn by lot."""
    found = {}
    for name in (each for each in lesson.rules.seats if each != own_seat):
        candidates = _candidates(student, lesson, name)
        Random().shuffle(candidates)
        seats = (seat for pk in candidates for seat in sql.select(Seat, id=pk))
        recordings = (_recording(lesson.rules, seat) for seat in seats)
        if recording := next((each for each in recordings if each.moves), None):
            found[name] = recording
    return found


def has_recordings(student: Student, lesson: Lesson, own_seat: str) -> bool:
    return any(
        _candidates(student, lesson, name) for name in lesson.rules.seats if name != own_seat
    )


def _candidates(student: Student, lesson: Lesson, name: str) -> list[int]:
    """The ids of classmates' seats."""
    if lesson.rules.live:
        return []
    course, role = student.course, role_of(name)
    key = f"recordings-{course.uid}-{role}-{digest_of(lesson.model_dump_json())}"
    if not (found := in_cache(lambda cache: cache.get(key))):
        found = _search(course, lesson, role)
        if len(found) >= ENOUGH_CANDIDATES:
            in_cache(lambda cache: cache.set(key, found, SECONDS_CANDIDATES_ARE_KEPT))
    return [seat for seat, whose in found if whose != student.pk]


def _search(course: Course, lesson: Lesson, role: str) -> list[tuple[int, int]]:
    """The id of each seat, with its student's."""
    seats = Seat.objects.filter(
        role__in=[each for each in lesson.rules.seats if role_of(each) == role],
        group__part__ended_at__isnull=False,
    )
    return [
        (seat.pk, vars(seat)["whose"])
        for student in ("player__game__attempt__student", "player__attendance__student")
        for seat in _playing(
            lesson, seats.filter(**{f"{student}__course": course}).annotate(whose=F(student))
        )
    ]


def _playing(lesson: Lesson, seats: QuerySet[Seat]) -> list[Seat]:
    """Those in this lesson, with the same numbers but for its length."""
    has_it = Q()
    for at in range(MAX_TREATMENTS):
        slug = {f"group__part__contents__lessons__{at}__slug": lesson.slug}
        has_it |= Q(group__treatment=at + 1, **slug)
    named = seats.filter(has_it)
    latest = list(named.select_related("group").order_by("-pk")[:MAX_CANDIDATES])
    parts = Part.objects.in_bulk({seat.group.part_id for seat in latest})

    def rules_at(seat: Seat) -> Rules:
        played = parts[seat.group.part_id].games[seat.group.treatment - 1].rules
        return played.model_copy(update={"rounds": lesson.rules.rounds})

    return [seat for seat in latest if rules_at(seat) == lesson.rules]


def _recording(rules: Rules, seat: Seat) -> Recording:
    rounds: QuerySet[Round] = counted_rounds().filter(
        group__part=seat.group.part_id,
        pk__in=Move.objects.filter(player=seat.player_id).values("round"),
    )
    recorded, before = [], None
    for row in rounds.defer("chart").prefetch_related("moves").order_by("number"):
        moves = row.moves.all()
        sight = observe(rules, round_state_of(row, moves), seat.role, {})
        recorded += [
            RecordedMove.of(sight, before, move.choice)
            for move in moves
            if move.player_id == seat.player_id and seat_of(move.role) == seat.role
            if move.source not in Move.BY_BOTS
        ]
        before = sight
    return Recording(moves=tuple(recorded))
