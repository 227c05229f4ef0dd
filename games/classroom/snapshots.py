"""A table as JSON, for one of its players or for the teacher's console."""

from typing import Any

from games.classroom.models import Group, Move, Player, Room, Round
from games.classroom.table import Table, load_tables, outcome_of, state_of
from server_sim.play.choices import Role
from server_sim.play.rounds import menu
from server_sim.play.sight import see, visible_scores

Json = dict[str, Any]


def for_player(table: Table, role: Role) -> Json:
    """The whole present, so that any one message is enough to draw the screen."""
    seat = table.seats[role]
    may_plan = role == Role.B and Role.A in table.on_turn
    return {
        **_shared(table, role),
        "type": "state",
        "role": role.value,
        "away": bool(seat.player and seat.player.is_away),
        "has_left_result": seat.done_with_round == table.round.number,
        "worker_memory_factor": table.round.worker_memory_factor,
        "options": [option.json for option in table.options(role)] if role in table.on_turn else [],
        "planning": _planning(table) if may_plan else None,
        "chart": table.round.chart,
    }


def for_unseated(player: Player) -> Json:
    return {"type": "lobby", "status": player.room.status, "name": player.nickname}


def for_onlooker(table: Table) -> Json:
    """What the group itself has been told. It can give a round away to a slower group."""
    return {**_shared(table, None), "type": "group"}


def for_console(room_id: int) -> Json:
    room = Room.objects.get(pk=room_id)
    return {
        "type": "room",
        "status": room.status,
        "players": [
            {"id": player.pk, "name": player.nickname, "online": player.is_online}
            for player in Player.objects.filter(room=room, removed=False)
        ],
        "groups": [for_onlooker(table) for table in load_tables(Group.objects.filter(room=room))],
    }


def history(table: Table, role: Role | None) -> list[Json]:
    scored = Round.objects.filter(group=table.group, outcome__isnull=False)
    return [
        _round(table, row, list(row.moves.all()), role) | {"chart": row.chart}
        for row in scored.prefetch_related("moves")
    ]


def _shared(table: Table, role: Role | None) -> Json:
    totals = {each: seat.score for each, seat in table.seats.items()}
    visible = visible_scores(table.game.rules, totals, role, game_over=table.is_over)
    reading = table.is_scored and not table.is_over
    now = table.room.clock()
    return {
        "sequence": table.group.sequence,
        "status": table.room.status,
        "group": table.group.number,
        "over": table.is_over,
        "finished": table.group.finished,
        "round": _round(table, table.round, list(table.moves.values()), role),
        "waiting_for": [r.value for r in (table.still_reading() if reading else table.on_turn)],
        "seats": {
            each.value: {
                "player": seat.player_id,
                "name": seat.player.nickname if seat.player else None,
                "total": visible.get(each),
            }
            for each, seat in table.seats.items()
        },
        "seconds_left": {
            str(key or "result"): max(0.0, round((deadline.due_at - now).total_seconds(), 1))
            for key, deadline in table.deadlines.items()
        },
    }


def _round(table: Table, row: Round, moves: list[Move], role: Role | None) -> Json:
    outcome = outcome_of(row)
    sight = see(
        table.game.rules,
        state_of(row, moves),
        role,
        outcome.scores if outcome else None,
        game_over=table.is_over,
    )
    return {
        **sight.to_json(),
        "made_by": {str(move.role): str(move.source) for move in moves},
        "trial": row.outcome["trial"] if row.outcome else None,
    }


def _planning(table: Table) -> Json:
    rules, levers = table.game.rules, table.state.levers
    return {
        "moves": [choice.to_json() for choice in menu(rules, levers, Role.A)],
        "replies": [choice.to_json() for choice in menu(rules, levers, Role.B)],
        "plan": table.round.plan,
    }
