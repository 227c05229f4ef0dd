"""A room's rounds as tables: one row for each seat in each scored round, and their summary."""

from collections.abc import Iterator, Mapping
from statistics import fmean, median

from django.db.models import QuerySet

from games.classroom.group_state import outcome_of, round_state_of
from games.classroom.models import Move, Part, Room, Seat
from games.classroom.queries.rounds import counted_rounds, group_rounds, programs_in, students_in
from games.exports.tables import ExportTable
from server_sim.lessons.debrief.rounds import points_of
from server_sim.play.choices import ANSWER, Action, Choice, Role, role_of

COLUMNS = {
    "room": "The room's title",
    "part": "The lesson's place in the room, from 1",
    "lesson": "The lesson's name",
    "treatment": "Which of the part's lessons the group was drawn, from 1",
    "group": "The group's number, within its part",
    "round": "The round's number",
    "role": "A (heavy user), B to B4 (light users) or LA (administrator)",
    "player_id": "The student's number in this room; empty for a bot's seat",
    "nickname": "The student's nickname; empty for a bot's seat",
    "made_by": "player, plan (set in advance), program, bot or timeout; empty with no move",
    "made_at": "When the move was made, in UTC",
    "action": "run, on_demand, shut_down, keep, switch_on or switch_off",
    "workers": "The workers chosen",
    "nice": "The nice value chosen",
    "asks": "1 if the user asked for its cap to be lifted, else 0",
    "lever": "The lever that LA switched or B booked, from the next round",
    "answer": "In LA's row: grant or refuse, if A's request was put to LA",
    "answered_by": "player, program, bot or timeout",
    "workers_run": "The workers that ran, after the policies",
    "nice_run": "The nice value that they ran at",
    "penalty_cores": "The cap on cores that a penalty set at the round's start",
    "fraction_done": "How far the job got, from 0 to 1",
    "reason": "The main cause of how far it got: finished, on_demand, sat_out, shut_down, killed, "
    "locked_out (of memory), swapping, capped (workers), core_capped, few_workers, reserved (cores "
    "held for another), crowded (by the others), server_too_small, queued, turned_away (by a "
    "batch queue), or table (points from a table)",
    "score": "The points for this round",
    "levers_in_force": "The levers in force, with spaces between; the table levers has their names",
    "need": "1 if this B had a job, else 0; for A and LA, if any B had",
    "urgency": "What A's points were multiplied by",
    "worker_memory_factor": "What a worker's memory was multiplied by",
    "policy_price": "What the levers cost LA in all",
    "cores": "The server's cores, with any that LA had bought",
    "peak_memory_gb": "The most memory in use on the shared server",
    "utilisation": "The share of its core-ticks that did work",
    "hints": "What the room showed before a move: none, effects (cores and memory) or points",
    "decision_seconds": "From when the student's turn came until their move. It starts anew after "
    "the briefing and after a pause. Empty for a bot's move, and for one set in advance",
    "is_recorded": "1 if a classmate's recorded strategy played the seat, else 0",
    "requested_time": "The ticks requested, in a lesson where the users request time",
    "wait": "The ticks that the job waited in a batch queue; empty with no queue",
    "is_program": "1 if a program had the seat, through the API, else 0",
}
SUMMARY = {
    **{key: COLUMNS[key] for key in ("part", "lesson", "treatment")},
    "role": "A, B or LA",
    "moves": "The moves that students made. Those of bots and programs are left out",
    "mean_workers": "The mean of the workers chosen; for B, in rounds with a job",
    "median_workers": "Their median",
    "mean_score": "The mean points of the rounds that count, as in the debrief",
    "rounds": "The rounds that count: a student had the seat, no bot moved, and a B had a job",
}
LEVERS = {
    **{key: COLUMNS[key] for key in ("part", "treatment")},
    "lever": "Its key in the other tables",
    "name": "Its name",
    "rule": "What it does",
    "price": "What it costs LA for a round",
}


def nicknames(room: Room, *, for_others: bool) -> dict[int, str]:
    """By id, in order of joining."""
    players = enumerate(room.players.values_list("pk", "nickname"), start=1)
    return {pk: f"#{number}" if for_others else name for number, (pk, name) in players}


def tables(room: Room, names: Mapping[int, str]) -> dict[str, ExportTable]:
    def moves() -> Iterator[list[object]]:
        players = {pk: (number, names[pk]) for number, pk in enumerate(names, start=1)}
        rows = rows_of(Room.objects.filter(pk=room.pk), players)
        return (row for _room_id, row in rows)

    return {
        "moves": ExportTable(COLUMNS, moves),
        "summary": ExportTable(SUMMARY, lambda: _summary(room)),
        "levers": ExportTable(LEVERS, lambda: _levers(room)),
    }


def _summary(room: Room) -> Iterator[list[object]]:
    for part in room.parts.filter(number__lte=room.part_number):
        for treatment, lesson in enumerate(part.setup.lessons, start=1):
            rounds = list(group_rounds(part.pk, treatment))
            for role in Role:
                moves = [
                    move
                    for each in rounds
                    for seat, move in each.state.moves.items()
                    if seat in each.students and role_of(seat) == role
                    if seat not in each.by_bots and each.has_work(seat)
                ]
                if not (points := points_of(role, rounds)):
                    continue
                workers = [each.workers for each in moves if _has_workers(each)]
                typical = (fmean(workers), median(workers)) if workers else (None, None)
                where = part.number, lesson.name, treatment, role.value
                yield [*where, len(moves), *typical, fmean(points), len(points)]


def _has_workers(move: Choice) -> bool:
    return move.action == Action.RUN or bool(move.workers)


def _levers(room: Room) -> Iterator[list[object]]:
    for part in room.parts.filter(number__lte=room.part_number):
        for treatment, lesson in enumerate(part.setup.lessons, start=1):
            for lever in lesson.rules.levers:
                rule, price = str(lever.policy.in_words()), lever.policy.price_per_period
                yield [part.number, treatment, lever.key, lever.name, rule, price]


def rows_of(
    rooms: QuerySet[Room], players: Mapping[int, tuple[int, str]]
) -> Iterator[tuple[int, list[object]]]:
    """Each with its room's id. `players` has the number and the name that each one is given."""
    parts = Part.objects.filter(room__in=rooms).select_related("room").in_bulk()
    with_a_recording = Seat.objects.filter(group__room__in=rooms, recording__isnull=False)
    recorded = set(with_a_recording.values_list("group", "role"))
    programs = programs_in(rooms)
    rounds = (
        counted_rounds()
        .filter(group__room__in=rooms)
        .defer("chart")
        .select_related("group")
        .prefetch_related("moves")
        .order_by("group__room_id", "group__part__number", "group__number", "number")
    )
    for row in rounds.iterator(chunk_size=500):
        outcome, state, part = outcome_of(row), round_state_of(row, ()), parts[row.group.part_id]
        assert outcome is not None
        lesson = part.setup.lessons[row.group.treatment - 1]
        moves, students = {move.role: move for move in row.moves.all()}, students_in(row)
        penalties = [each for each in state.penalties if each.tier]
        needs = dict(zip(lesson.rules.light_seats, state.draw.needs, strict=True))
        jobs = dict(
            zip(lesson.rules.user_seats, (outcome.trial.heavy, *outcome.trial.lights), strict=False)
        )
        for seat in lesson.rules.seats:
            number, nickname = players.get(students.get(seat, 0), (None, None))
            cells: dict[str, object] = {
                "room": part.room.title,
                "hints": part.room.hints,
                "is_recorded": (row.group_id, seat) in recorded,
                "is_program": students.get(seat) in programs,
                "part": part.number,
                "lesson": lesson.name,
                "treatment": row.group.treatment,
                "group": row.group.number,
                "round": row.number,
                "role": seat,
                "player_id": number,
                "nickname": nickname,
                "penalty_cores": min((p.cores for p in penalties if p.user == seat), default=None),
                "score": outcome.scores[seat],
                "levers_in_force": row.levers,
                "need": needs.get(seat, any(needs.values())),
                "urgency": row.urgency,
                "worker_memory_factor": row.worker_memory_factor,
                "policy_price": outcome.trial.price,
                "cores": lesson.rules.server_with(state.levers).cores,
                "peak_memory_gb": outcome.trial.peak_memory_gb,
                "utilisation": outcome.trial.utilisation,
            }
            if move := moves.get(seat):
                cells |= _move_cells(move)
            if seat == Role.LA and (answer := moves.get(ANSWER)):
                cells |= {"answer": answer.action, "answered_by": answer.source}
            if job := jobs.get(seat):
                cells |= {
                    "workers_run": job.workers,
                    "nice_run": job.nice,
                    "fraction_done": job.done,
                    "reason": job.reason.value,
                    "wait": job.wait if outcome.trial.schedule else None,
                }
            yield part.room_id, [cells.get(column) for column in COLUMNS]


def _move_cells(move: Move) -> dict[str, object]:
    cells: dict[str, object] = {
        "made_by": move.source,
        "made_at": move.made_at,
        "decision_seconds": move.decision_seconds,
        "action": move.action,
        "lever": move.lever,
    }
    if _has_workers(move.choice):
        cells |= {"workers": move.workers, "nice": move.nice, "asks": move.asks}
        cells["requested_time"] = move.requested_time or None
    return cells
