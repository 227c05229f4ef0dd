"""Finding a classmate's earlier game, to be played against."""

from random import Random

from django.db.models import Q, QuerySet

from games.catalog.sequences import MAX_TREATMENTS
from games.classroom.group_state import round_state_of
from games.classroom.models import Move, Part, Round, Seat
from games.classroom.queries.rounds import counted_rounds
from games.courses.models import Student
from server_sim.lessons import Lesson
from server_sim.play.bots.recorded import RecordedMove, Recording
from server_sim.play.choices import role_of, seat_of
from server_sim.play.rules import Rules
from server_sim.play.visibility import observe

# Of the latest games, so that a large course costs no more than a small one.
MAX_CANDIDATES = 30


def recordings_for(student: Student, lesson: Lesson, own_seat: str) -> dict[str, Recording]:
    """For each other seat whose role a classmate has played in this lesson, drawn by lot."""
    found = {}
    for name in (each for each in lesson.rules.seats if each != own_seat):
        candidates = _candidates(student, lesson, name)
        Random().shuffle(candidates)
        recordings = (_recording(lesson.rules, seat) for seat in candidates)
        if recording := next((each for each in recordings if each.moves), None):
            found[name] = recording
    return found


def has_recordings(student: Student, lesson: Lesson, own_seat: str) -> bool:
    return any(
        _candidates(student, lesson, name) for name in lesson.rules.seats if name != own_seat
    )


def _candidates(student: Student, lesson: Lesson, name: str) -> list[Seat]:
    if lesson.rules.live:
        return []
    course = student.course_id
    in_class = Q(player__attendance__activity__course=course)
    at_home = Q(player__game__attempt__assignment__course=course)
    seats = Seat.objects.filter(
        role__in=[each for each in lesson.rules.seats if role_of(each) == role_of(name)],
        group__part__ended_at__isnull=False,
    )
    found: list[Seat] = []
    for where in (at_home, in_class):
        found += _playing(lesson, seats.filter(where).exclude(player__in=student.players()))
    return found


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
