"""A group's state as JSON, for one of its players or for the teacher's console."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import orjson
from django.db.models import QuerySet
from django.utils import timezone

from games.classroom.group_state import GroupState, round_state_of
from games.classroom.models import OFFLINE_AFTER, Group, Message, Move, Player, Room, Round
from games.classroom.queries import raw_sql
from games.classroom.queries.groups import load_groups
from games.classroom.realtime.forecasts import ForecastRequest, forecaster
from games.core import sql
from server_sim.play.choices import Role, role_of, seat_of
from server_sim.play.hints import Hints
from server_sim.play.predictions import answer_for, open_questions
from server_sim.play.rounds import RoundState, may_plan, menu
from server_sim.play.scoring import Outcome
from server_sim.play.trials import Trial
from server_sim.play.visibility import Observation, observe, visible_scores

Json = dict[str, Any]

MAX_MESSAGES_SHOWN = 100


def as_text(message: Json) -> str:
    return orjson.dumps(message, option=orjson.OPT_NON_STR_KEYS).decode()


class GroupSnapshot:
    """A group as it is now. What all its viewers are told is worked out once."""

    def __init__(self, state: GroupState) -> None:
        self._state, self._rules, self._is_over = state, state.game.rules, state.is_over
        self._players = state.players
        self._totals = {name: each.score for name, each in state.seats.items()}
        self._round = _Round(state, state.round, state.round_state, state.moves.values())
        reading = state.is_scored and not self._is_over
        waiting_for = state.still_reading() if reading else map(seat_of, state.on_turn)
        now = state.room.clock()
        self._for_all = {
            "sequence": state.group.sequence,
            "status": state.room.status,
            "asking": state.room.asking,
            "part": state.part.number,
            "treatment": state.group.treatment,
            "group": state.group.number,
            "over": self._is_over,
            "finished": state.group.finished,
            "waits_for_the_class": state.waits_for_the_class,
            "waiting_for": list(dict.fromkeys(waiting_for)),
            "reading_briefing": [
                name for name in self._players if not state.seats[name].is_briefed
            ],
            "seconds_left": {
                str(key or "result"): max(0.0, round((deadline.due_at - now).total_seconds(), 1))
                for key, deadline in state.deadlines.items()
            },
        }

    def for_player(self, seat: str) -> tuple[Json, ForecastRequest | None]:
        """Enough to draw the screen, and the forecasts that it lacks."""
        state, player, sight = self._state, self._players[seat], self._round.sight(seat)
        turns = state.turns_of(seat)
        options, lacking = self._options(sight) if turns else ([], None)
        is_free = not turns or (role_of(seat) == Role.B and not sight.need)
        may_wait = role_of(seat) == Role.B and not turns and state.on_turn
        is_planning = may_wait and may_plan(self._rules, state.round_state, seat)
        return {
            **self._seen(sight),
            "type": "state",
            "role": seat,
            "away": bool(player.missed_turns) and player.is_away,
            "time_factor": player.time_factor,
            "has_timer": bool(state.room.move_seconds),
            "has_chat": state.room.has_chat,
            "hints": state.room.hints,
            "has_left_result": state.seats[seat].done_with_round == state.round.number,
            "turn": turns[0] if turns else None,
            "options": options,
            "awaits": lacking and lacking.name,
            "planning": _planning(state, seat) if is_planning else None,
            "questions": _questions(state, seat) if is_free else [],
            # At hand when the round has just been scored. Later it is in the history.
            "chart": vars(state.round).get("chart"),
        }, lacking

    def _options(self, sight: Observation) -> tuple[object, ForecastRequest | None]:
        game, hints = self._state.game, Hints(self._state.room.hints)
        question = game.previewer.question(sight, self._state.last_heavy_move)
        request = None
        if hints != Hints.NONE:
            request = ForecastRequest(game.stored_rules, question, hints)
            if (known := forecaster.known(request)) is not None:
                return known, None
        return [{"choice": choice.to_json()} for choice in question.menu(self._rules)], request

    def for_onlooker(self) -> Json:
        """What the group itself has been told. It can give a round away to a slower group."""
        return {**self._seen(self._round.sight(None)), "type": "group"}

    def _seen(self, sight: Observation) -> Json:
        visible = visible_scores(self._rules, self._totals, sight.seat, game_over=self._is_over)
        seats: Json = {
            name: {"player": None, "name": None, "total": visible.get(name)}
            for name in self._totals
        }
        for name, seat in self._state.seats.items():
            if seat.recording is not None:
                seats[name]["is_recorded"] = True
        for name, player in self._players.items():
            seats[name] |= {"player": player.pk, "name": player.nickname}
            if player.is_program:
                seats[name]["is_program"] = True
        return {**self._for_all, "round": self._round.as_seen(sight), "seats": seats}


class _Round:
    def __init__(
        self, state: GroupState, row: Round, round_state: RoundState, moves: Iterable[Move]
    ) -> None:
        rules, outcome = state.game.rules, row.outcome or {}
        server = rules.server_with(round_state.levers)
        self.sight = partial(
            observe, rules, round_state, scores=outcome.get("scores"), game_over=state.is_over
        )
        self._predicted = row.predictions["this_round"] if outcome and row.predictions else {}
        self._for_all = {
            "worker_memory_factor": row.worker_memory_factor,
            "cores": server.cores,
            "memory_gb": server.memory_gb,
            "made_by": {str(move.role): str(move.source) for move in moves},
            "trial": outcome.get("trial"),
        }

    def as_seen(self, sight: Observation) -> Json:
        own = [
            {"about": about, "predicted": answer, "actual": answer_for(sight.moves[about])}
            for about, answer in self._predicted.get(sight.seat, {}).items()
            if about in sight.moves
        ]
        return sight.to_json() | self._for_all | {"predictions": own}


def for_unseated(player: Player, room: Room) -> Json:
    return {
        "type": "lobby",
        "status": room.status,
        "standing": room.standing,
        "asking": room.asking,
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
    listed = [
        (is_removed, {"id": pk, "name": name, "time_factor": factor, "is_program": is_program})
        for pk, name, factor, is_program, is_removed in players.values_list(
            "pk", "nickname", "time_factor", "is_program", "removed"
        )
    ]
    return {
        "type": "room",
        "status": room.status,
        "part": part.number,
        "lengths": [part.length_of(game, room) for game in part.games],
        "move_seconds": room.move_seconds,
        "has_own_timer": room.has_own_timer,
        "has_chat": room.has_chat,
        "is_locked": room.is_locked,
        "is_closed": room.is_closed,
        "players": [
            each | {"online": each["id"] in online} for is_removed, each in listed if not is_removed
        ],
        "removed": [each for is_removed, each in listed if is_removed],
        "groups": [
            GroupSnapshot(t).for_onlooker()
            for t in load_groups(part.groups.filter(number__in=newer))
        ],
        "chat": _latest(Message.objects.filter(group__part=part)),
    }


class GroupHistories:
    """The scored rounds and the chat of some groups, loaded together."""

    def __init__(self, states: Sequence[GroupState]) -> None:
        group_ids = {state.group.pk for state in states}
        scored = raw_sql.scored_rounds(group_ids)
        self._elsewhere = _rounds_of_rematched_users(states)
        scored = list({row.pk: row for row in chain(scored, *self._elsewhere.values())}.values())
        self._rounds: dict[int, list[Round]] = defaultdict(list)
        self._moves: dict[int, list[Move]] = defaultdict(list)
        for row in sorted(scored, key=lambda row: row.number):
            self._rounds[row.group_id].append(row)
        for move in sql.select(Move, round_id=[row.pk for row in scored]):
            self._moves[move.round_id].append(move)
        chatty = raw_sql.groups_that_have_chatted(group_ids)
        self._chats = {pk: _latest(Message.objects.filter(group=pk)) for pk in chatty}

    def history(self, state: GroupState, seat: str | None) -> list[Json]:
        return [
            played.as_seen(played.sight(seat)) | {"chart": row.chart}
            for row, played in self._played(state, seat)
        ]

    def sights(self, state: GroupState, seat: str) -> list[tuple[Observation, Trial]]:
        return [
            (played.sight(seat), Outcome.model_validate(row.outcome).trial)
            for row, played in self._played(state, seat)
        ]

    def _played(self, state: GroupState, seat: str | None) -> Iterator[tuple[Round, _Round]]:
        who = state.seats[seat].player_id if seat else None
        for row in self._elsewhere.get(who or 0, self._rounds[state.group.pk]):
            moves = self._moves[row.pk]
            yield row, _Round(state, row, round_state_of(row, moves), moves)

    def chat(self, state: GroupState) -> list[Json]:
        """A rematched group must not read what its server's earlier groups wrote."""
        messages = self._chats.get(state.group.pk, [])
        return [m for m in messages if not state.room.rematches or m["round"] == state.round.number]


def _rounds_of_rematched_users(states: Sequence[GroupState]) -> dict[int, list[Round]]:
    """By player. Their rounds were on many servers."""
    rematched = [state for state in states if state.room.rematches]
    found: dict[int, list[Round]] = {
        player.pk: [] for t in rematched for seat, player in t.players.items() if seat != Role.LA
    }
    if found:
        parts = {state.part.pk for state in rematched}
        moves = Move.objects.filter(
            player__in=found, round__group__part__in=parts, round__outcome__isnull=False
        )
        for move in moves.select_related("round").order_by("round__number"):
            found[move.player_id or 0].append(move.round)
    return found


def chat_message(message: Message) -> Json:
    return {
        "id": message.pk,
        "group": message.group.number,
        "role": message.role,
        "player": message.player_id,
        "name": message.player.nickname,
        "is_program": message.player.is_program,
        "round": message.round_number,
        "text": message.text,
    }


def _latest(messages: QuerySet[Message]) -> list[Json]:
    latest = messages.select_related("group", "player").order_by("-pk")[:MAX_MESSAGES_SHOWN]
    return [chat_message(message) for message in reversed(latest)]


def _questions(state: GroupState, seat: str) -> list[Json]:
    """What this seat may predict, with any answer that it has given."""
    if state.is_over or state.game.rules.live:
        return []
    made, levers = state.round.predictions or {}, state.round_state.levers
    return [
        {
            "about": about,
            "is_for_next_round": is_next,
            "answers": state.game.possible_answers(levers, about),
            "given": made.get("next_round" if is_next else "this_round", {})
            .get(seat, {})
            .get(about),
        }
        for about, is_next in open_questions(state.game.rules, state.round_state, seat)
    ]


def _planning(state: GroupState, seat: str) -> Json:
    rules, levers, plan = state.game.rules, state.round_state.levers, state.plans.seats.get(seat)
    return {
        "moves": [choice.to_json() for choice in menu(rules, levers, Role.A)],
        "replies": [choice.to_json() for choice in menu(rules, levers, seat)],
        "plan": plan and plan.to_json(),
    }
