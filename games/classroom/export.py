"""A room as one row for each seat in each scored round."""

from collections.abc import Iterator

from django.db.models import Prefetch

from games.classroom.models import Move, Room, Round, Seat
from games.classroom.table import outcome_of
from games.tidy import TidyTable
from server_sim.play.choices import Action, Role

COLUMNS = (
    *("room", "group", "round", "role", "player_id", "nickname", "made_by", "made_at"),
    *("action", "workers", "nice", "lever", "workers_run", "nice_run", "fraction_done", "reason"),
    *("score", "levers_in_force", "need", "urgency", "worker_memory_factor"),
    *("policy_price", "peak_memory_gb", "utilisation"),
)


def room_table(room: Room) -> TidyTable:
    return TidyTable(COLUMNS, ([row.get(column) for column in COLUMNS] for row in _rows(room)))


def _rows(room: Room) -> Iterator[dict[str, object]]:
    seats = Seat.objects.filter(group__room=room).select_related("player")
    sitting = {(seat.group_id, seat.role): seat.player for seat in seats}
    rounds = (
        Round.objects.filter(group__room=room, outcome__isnull=False)
        .defer("chart")
        .select_related("group")
        .prefetch_related(Prefetch("moves", Move.objects.select_related("player")))
        .order_by("group__number", "number")
    )
    for row in rounds.iterator(chunk_size=500):
        outcome = outcome_of(row)
        assert outcome is not None
        moves = {move.role: move for move in row.moves.all()}
        jobs = {Role.A: outcome.trial.heavy, Role.B: outcome.trial.light}
        for role in Role:
            move = moves.get(role)
            player = move.player if move else sitting.get((row.group_id, role))
            cells: dict[str, object] = {
                "room": room.title,
                "group": row.group.number,
                "round": row.number,
                "role": role.value,
                "player_id": player.pk if player else None,
                "nickname": player.nickname if player else None,
                "score": outcome.scores[role],
                "levers_in_force": row.levers,
                "need": row.need,
                "urgency": row.urgency,
                "worker_memory_factor": row.worker_memory_factor,
                "policy_price": outcome.trial.price,
                "peak_memory_gb": outcome.trial.peak_memory_gb,
                "utilisation": outcome.trial.utilisation,
            }
            if move:
                cells |= _move_cells(move)
            if job := jobs.get(role):
                cells |= {
                    "workers_run": job.workers,
                    "nice_run": job.nice,
                    "fraction_done": job.done,
                    "reason": job.reason.value,
                }
            yield cells


def _move_cells(move: Move) -> dict[str, object]:
    runs = move.action == Action.RUN
    return {
        "made_by": move.source,
        "made_at": move.made_at.isoformat(timespec="seconds"),
        "action": move.action,
        "workers": move.workers if runs else None,
        "nice": move.nice if runs else None,
        "lever": move.lever,
    }
