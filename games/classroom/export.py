"""A room as one row for each seat in each scored round."""

from collections.abc import Iterator, Mapping

from games.classroom.models import Move, Room
from games.classroom.record import counted_rounds, students_in
from games.classroom.table import outcome_of, state_of
from games.history.tidy import TidyTable
from server_sim.play.choices import ANSWER, Action, Role

COLUMNS = {
    "room": "The room's title",
    "group": "The group's number, within its part",
    "round": "The round's number",
    "role": "A (heavy user), B to B4 (light users) or LA (administrator)",
    "player_id": "The student's number in this room; empty for a bot's seat",
    "nickname": "The student's nickname; empty for a bot's seat",
    "made_by": "player, plan (set in advance), bot or timeout; empty with no move",
    "made_at": "When the move was made, in ISO 8601",
    "action": "run, on_demand, shut_down, keep, switch_on or switch_off",
    "workers": "The workers chosen",
    "nice": "The nice value chosen",
    "asks": "1 if the user asked for its cap to be lifted, else 0",
    "lever": "The lever that LA switched or B booked, from the next round",
    "workers_run": "The workers that ran, after the policies",
    "nice_run": "The nice value that they ran at",
    "penalty_cores": "The cap on cores that a penalty set at the round's start",
    "fraction_done": "How far the job got, from 0 to 1",
    "reason": "The main cause of how far it got",
    "score": "The points for this round",
    "levers_in_force": "The levers in force, with spaces between",
    "need": "1 if this B had a job, else 0; for A and LA, if any B had",
    "urgency": "What A's points were multiplied by",
    "worker_memory_factor": "What a worker's memory was multiplied by",
    "policy_price": "What the levers cost LA in all",
    "peak_memory_gb": "The most memory in use on the shared server",
    "utilisation": "The share of its core-ticks that did work",
    "part": "The lesson's place in the room, from 1",
    "lesson": "The lesson's name",
    "treatment": "Which of the part's lessons the group was drawn, from 1",
    "answer": "In LA's row: grant or refuse, if A's request was put to LA",
    "answered_by": "player, bot or timeout",
}


def nicknames(room: Room, *, for_others: bool) -> dict[int, str]:
    """By id, in order of joining."""
    players = enumerate(room.players.values_list("pk", "nickname"), start=1)
    return {pk: f"#{number}" if for_others else name for number, (pk, name) in players}


def moves_table(room: Room, names: Mapping[int, str]) -> TidyTable:
    return TidyTable(COLUMNS, lambda: ([row.get(c) for c in COLUMNS] for row in _rows(room, names)))


def _rows(room: Room, names: Mapping[int, str]) -> Iterator[dict[str, object]]:
    numbers = {pk: number for number, pk in enumerate(names, start=1)}
    parts = {part.pk: part for part in room.parts.all()}
    rounds = (
        counted_rounds()
        .filter(group__room=room)
        .defer("chart")
        .select_related("group")
        .prefetch_related("moves")
        .order_by("group__part__number", "group__number", "number")
    )
    for row in rounds.iterator(chunk_size=500):
        outcome, state, part = outcome_of(row), state_of(row, ()), parts[row.group.part_id]
        assert outcome is not None
        lesson = part.setup.lessons[row.group.treatment - 1]
        moves, students = {move.role: move for move in row.moves.all()}, students_in(row)
        penalties = [each for each in state.penalties if each.tier]
        needs = dict(zip(lesson.rules.light_seats, state.draw.needs, strict=True))
        jobs = dict(
            zip(lesson.rules.user_seats, (outcome.trial.heavy, *outcome.trial.lights), strict=False)
        )
        for seat in lesson.rules.seats:
            player_id = students.get(seat, 0)
            cells: dict[str, object] = {
                "room": room.title,
                "part": part.number,
                "lesson": lesson.name,
                "treatment": row.group.treatment,
                "group": row.group.number,
                "round": row.number,
                "role": seat,
                "player_id": numbers.get(player_id),
                "nickname": names.get(player_id),
                "penalty_cores": min((p.cores for p in penalties if p.user == seat), default=None),
                "score": outcome.scores[seat],
                "levers_in_force": row.levers,
                "need": needs.get(seat, any(needs.values())),
                "urgency": row.urgency,
                "worker_memory_factor": row.worker_memory_factor,
                "policy_price": outcome.trial.price,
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
                }
            yield cells


def _move_cells(move: Move) -> dict[str, object]:
    cells: dict[str, object] = {
        "made_by": move.source,
        "made_at": move.made_at.isoformat(timespec="seconds"),
        "action": move.action,
        "lever": move.lever,
    }
    if move.action == Action.RUN or move.workers:
        cells |= {"workers": move.workers, "nice": move.nice, "asks": move.asks}
    return cells
