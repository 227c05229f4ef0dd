"""A table as JSON, for one of its players or for the teacher's console."""

from typing import Any

from django.db.models import QuerySet

from games.classroom.models import Group, Message, Move, Player, Room, Round
from games.classroom.table import Table, load_tables, outcome_of, state_of
from server_sim.play.choices import Role, seat_of
from server_sim.play.draws import draw_length
from server_sim.play.rounds import may_plan, menu
from server_sim.play.sight import see, visible_scores

Json = dict[str, Any]

MOST_MESSAGES_SHOWN = 100


def for_player(table: Table, seat: str) -> Json:
    """The whole present, so that any one message is enough to draw the screen."""
    player, turns = table.seats[seat].player, table.turns_of(seat)
    is_planning = bool(table.on_turn) and may_plan(table.game.rules, table.state, seat)
    return {
        **_shared(table, seat),
        "type": "state",
        "role": seat,
        "away": bool(player and player.is_away),
        "time_factor": player.time_factor if player else 1,
        "has_timer": bool(table.room.move_seconds),
        "has_chat": table.room.has_chat,
        "has_left_result": table.seats[seat].done_with_round == table.round.number,
        "worker_memory_factor": table.round.worker_memory_factor,
        "turn": turns[0] if turns else None,
        "options": [option.json for option in table.options(seat)] if turns else [],
        "planning": _planning(table, seat) if is_planning else None,
        "chart": table.round.chart,
    }


def for_unseated(player: Player) -> Json:
    room = player.room
    return {
        "type": "lobby",
        "status": room.status,
        "name": player.nickname,
        "part": room.part_number,
    }


def for_onlooker(table: Table) -> Json:
    """What the group itself has been told. It can give a round away to a slower group."""
    return {**_shared(table, None), "type": "group"}


def for_console(room_id: int) -> Json:
    room = Room.objects.get(pk=room_id)
    part = room.current_part()
    return {
        "type": "room",
        "status": room.status,
        "part": part.number,
        "lengths": [draw_length(game.rules, part.seed_in(room)) for game in part.games],
        "move_seconds": room.move_seconds,
        "has_own_timer": room.has_own_timer,
        "has_chat": room.has_chat,
        "is_locked": room.is_locked,
        "players": [
            {
                "id": player.pk,
                "name": player.nickname,
                "online": player.is_online,
                "time_factor": player.time_factor,
            }
            for player in Player.objects.filter(room=room, removed=False)
        ],
        "groups": [for_onlooker(table) for table in load_tables(Group.objects.filter(part=part))],
        "chat": _latest(Message.objects.filter(group__part=part)),
    }


def so_far(table: Table, seat: str | None) -> Json:
    return {"history": history(table, seat), "chat": _latest(table.group.messages.all())}


def history(table: Table, seat: str | None) -> list[Json]:
    scored = Round.objects.filter(group=table.group, outcome__isnull=False)
    return [
        _round(table, row, list(row.moves.all()), seat) | {"chart": row.chart}
        for row in scored.prefetch_related("moves")
    ]


def said(message: Message) -> Json:
    return {
        "id": message.pk,
        "group": message.group.number,
        "role": message.role,
        "name": message.player.nickname,
        "round": message.round_number,
        "text": message.text,
    }


def _latest(messages: QuerySet[Message]) -> list[Json]:
    latest = messages.select_related("group", "player").order_by("-pk")[:MOST_MESSAGES_SHOWN]
    return [said(message) for message in reversed(latest)]


def _shared(table: Table, seat: str | None) -> Json:
    totals = {name: each.score for name, each in table.seats.items()}
    visible = visible_scores(table.game.rules, totals, seat, game_over=table.is_over)
    reading = table.is_scored and not table.is_over
    waiting_for = table.still_reading() if reading else map(seat_of, table.on_turn)
    now = table.room.clock()
    return {
        "sequence": table.group.sequence,
        "status": table.room.status,
        "part": table.part.number,
        "treatment": table.group.treatment,
        "group": table.group.number,
        "over": table.is_over,
        "finished": table.group.finished,
        "waits_for_the_class": table.waits_for_the_class,
        "round": _round(table, table.round, list(table.moves.values()), seat),
        "waiting_for": list(dict.fromkeys(waiting_for)),
        "seats": {
            name: {
                "player": each.player_id,
                "name": each.player.nickname if each.player else None,
                "total": visible.get(name),
            }
            for name, each in table.seats.items()
        },
        "seconds_left": {
            str(key or "result"): max(0.0, round((deadline.due_at - now).total_seconds(), 1))
            for key, deadline in table.deadlines.items()
        },
    }


def _round(table: Table, row: Round, moves: list[Move], seat: str | None) -> Json:
    outcome = outcome_of(row)
    sight = see(
        table.game.rules,
        state_of(row, moves),
        seat,
        outcome.scores if outcome else None,
        game_over=table.is_over,
    )
    return {
        **sight.to_json(),
        "made_by": {str(move.role): str(move.source) for move in moves},
        "trial": row.outcome["trial"] if row.outcome else None,
    }


def _planning(table: Table, seat: str) -> Json:
    rules, levers, plan = table.game.rules, table.state.levers, table.plans.seats.get(seat)
    return {
        "moves": [choice.to_json() for choice in menu(rules, levers, Role.A)],
        "replies": [choice.to_json() for choice in menu(rules, levers, seat)],
        "plan": plan and plan.to_json(),
    }
