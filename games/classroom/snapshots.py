"""A table as JSON, for one of its players or for the teacher's console."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, cast

import orjson
from django.db.models import QuerySet
from django.utils import timezone

from games import rows
from games.classroom.forecasts import Wanted, forecaster
from games.classroom.loading import load_tables
from games.classroom.models import OFFLINE_AFTER, Group, Message, Move, Player, Room, Round
from games.classroom.table import Table, draws_of, state_of
from server_sim.play.choices import Role, role_of, seat_of
from server_sim.play.rounds import RoundState, may_plan, menu
from server_sim.play.sight import Sight, see, visible_scores

Json = dict[str, Any]

MOST_MESSAGES_SHOWN = 100


def as_text(message: Json) -> str:
    return orjson.dumps(message, option=orjson.OPT_NON_STR_KEYS).decode()


class Present:
    """A table as it is now. What all its viewers are told is worked out once."""

    def __init__(self, table: Table) -> None:
        self._table, self._rules, self._is_over = table, table.game.rules, table.is_over
        self._players = table.players
        self._totals = {name: each.score for name, each in table.seats.items()}
        self._round = _Round(table, table.round, table.state, table.moves.values())
        reading = table.is_scored and not self._is_over
        waiting_for = table.still_reading() if reading else map(seat_of, table.on_turn)
        now = table.room.clock()
        self._for_all = {
            "sequence": table.group.sequence,
            "status": table.room.status,
            "part": table.part.number,
            "treatment": table.group.treatment,
            "group": table.group.number,
            "over": self._is_over,
            "finished": table.group.finished,
            "waits_for_the_class": table.waits_for_the_class,
            "waiting_for": list(dict.fromkeys(waiting_for)),
            "seconds_left": {
                str(key or "result"): max(0.0, round((deadline.due_at - now).total_seconds(), 1))
                for key, deadline in table.deadlines.items()
            },
        }

    def for_player(self, seat: str) -> tuple[Json, Wanted | None]:
        """Enough to draw the screen, and the forecasts that it lacks."""
        table, player, sight = self._table, self._players[seat], self._round.sight(seat)
        turns, game = table.turns_of(seat), table.game
        wanted, options = None, cast(object, [])
        if turns:
            wanted = Wanted(
                game.stored_rules, game.previewer.question(sight, table.last_heavy_move)
            )
            options = forecaster.known(wanted)
        if lacking := wanted if options is None else None:
            options = [
                {"choice": choice.to_json()} for choice in lacking.question.menu(self._rules)
            ]
        may_wait = role_of(seat) == Role.B and not turns and table.on_turn
        is_planning = may_wait and may_plan(self._rules, table.state, seat)
        return {
            **self._seen(sight),
            "type": "state",
            "role": seat,
            "away": bool(player.missed_turns) and player.is_away,
            "time_factor": player.time_factor,
            "has_timer": bool(table.room.move_seconds),
            "has_chat": table.room.has_chat,
            "has_left_result": table.seats[seat].done_with_round == table.round.number,
            "worker_memory_factor": table.round.worker_memory_factor,
            "turn": turns[0] if turns else None,
            "options": options,
            "awaits": lacking and lacking.name,
            "planning": _planning(table, seat) if is_planning else None,
            # At hand when the round has just been scored. Later it is in the history.
            "chart": vars(table.round).get("chart"),
        }, lacking

    def for_onlooker(self) -> Json:
        """What the group itself has been told. It can give a round away to a slower group."""
        return {**self._seen(self._round.sight(None)), "type": "group"}

    def _seen(self, sight: Sight) -> Json:
        visible = visible_scores(self._rules, self._totals, sight.seat, game_over=self._is_over)
        seats: Json = {
            name: {"player": None, "name": None, "total": visible.get(name)}
            for name in self._totals
        }
        for name, player in self._players.items():
            seats[name] |= {"player": player.pk, "name": player.nickname}
        return {**self._for_all, "round": self._round.as_seen(sight), "seats": seats}


class _Round:
    def __init__(self, table: Table, row: Round, state: RoundState, moves: Iterable[Move]) -> None:
        rules, outcome = table.game.rules, row.outcome or {}
        server = rules.server_with(state.levers)
        self.sight = partial(
            see, rules, state, scores=outcome.get("scores"), game_over=table.is_over
        )
        self._for_all = {
            "cores": server.cores,
            "memory_gb": server.memory_gb,
            "made_by": {str(move.role): str(move.source) for move in moves},
            "trial": outcome.get("trial"),
        }

    def as_seen(self, sight: Sight) -> Json:
        return sight.to_json() | self._for_all


def for_unseated(player: Player, room: Room) -> Json:
    return {
        "type": "lobby",
        "status": room.status,
        "is_closed": room.is_closed,
        "name": player.nickname,
        "part": room.part_number,
    }


def for_console(room_id: int, has: Mapping[int, int] | None = None) -> Json:
    """`has` is the sequence of each group that the console shows. Only newer ones are sent."""
    room, now = Room.objects.get(pk=room_id), timezone.now()
    part = room.current_part()
    sequences = dict(Group.objects.filter(part=part).values_list("number", "sequence"))
    newer = [n for n, sequence in sequences.items() if sequence > (has or {}).get(n, -1)]
    players = Player.objects.filter(room=room)
    online = set(players.filter(last_seen__gt=now - OFFLINE_AFTER).values_list("pk", flat=True))
    listed = list(players.values_list("pk", "nickname", "time_factor", "removed"))
    return {
        "type": "room",
        "status": room.status,
        "part": part.number,
        "lengths": [len(draws_of(game, part.seed_in(room))) for game in part.games],
        "move_seconds": room.move_seconds,
        "has_own_timer": room.has_own_timer,
        "has_chat": room.has_chat,
        "is_locked": room.is_locked,
        "is_closed": room.is_closed,
        "players": [
            {"id": pk, "name": name, "online": pk in online, "time_factor": factor}
            for pk, name, factor, is_removed in listed
            if not is_removed
        ],
        "removed": [
            {"id": pk, "name": name, "time_factor": factor}
            for pk, name, factor, is_removed in listed
            if is_removed
        ],
        "groups": [
            Present(t).for_onlooker() for t in load_tables(part.groups.filter(number__in=newer))
        ],
        "chat": _latest(Message.objects.filter(group__part=part)),
    }


class Past:
    """The scored rounds and the chat of some tables, loaded together."""

    def __init__(self, tables: Sequence[Table]) -> None:
        of_these = rows.among("group_id", {table.group.pk for table in tables})
        scored = rows.select(Round, f"{of_these} AND outcome IS NOT NULL")
        self._rounds: dict[int, list[Round]] = defaultdict(list)
        self._moves: dict[int, list[Move]] = defaultdict(list)
        for row in sorted(scored, key=lambda row: row.number):
            self._rounds[row.group_id].append(row)
        for move in rows.select(Move, rows.among("round_id", [row.pk for row in scored])):
            self._moves[move.round_id].append(move)
        chatty = rows.fetch(f"SELECT DISTINCT group_id FROM classroom_message WHERE {of_these}")
        self._chats = {pk: _latest(Message.objects.filter(group=pk)) for (pk,) in chatty}

    def history(self, table: Table, seat: str | None) -> list[Json]:
        told = []
        for row in self._rounds[table.group.pk]:
            moves = self._moves[row.pk]
            played = _Round(table, row, state_of(row, moves), moves)
            told.append(played.as_seen(played.sight(seat)) | {"chart": row.chart})
        return told

    def chat(self, table: Table) -> list[Json]:
        return self._chats.get(table.group.pk, [])


def said(message: Message) -> Json:
    return {
        "id": message.pk,
        "group": message.group.number,
        "role": message.role,
        "player": message.player_id,
        "name": message.player.nickname,
        "round": message.round_number,
        "text": message.text,
    }


def _latest(messages: QuerySet[Message]) -> list[Json]:
    latest = messages.select_related("group", "player").order_by("-pk")[:MOST_MESSAGES_SHOWN]
    return [said(message) for message in reversed(latest)]


def _planning(table: Table, seat: str) -> Json:
    rules, levers, plan = table.game.rules, table.state.levers, table.plans.seats.get(seat)
    return {
        "moves": [choice.to_json() for choice in menu(rules, levers, Role.A)],
        "replies": [choice.to_json() for choice in menu(rules, levers, seat)],
        "plan": plan and plan.to_json(),
    }
