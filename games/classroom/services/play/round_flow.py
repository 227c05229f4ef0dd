"""Moving a locked group forward: storing a move, letting bots move, scoring, the next round.

The services that call these functions hold the transaction.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django.utils import timezone

from games.classroom.group_state import GroupState, draw_for, outcome_of
from games.classroom.lesson_cache import CachedLesson
from games.classroom.models import (
    Group,
    Move,
    Occupants,
    Part,
    Penalties,
    Player,
    Predictions,
    Room,
    Round,
    Seat,
)
from games.classroom.services.play import action_log, bots, timers
from games.core import sql
from server_sim.play import rounds
from server_sim.play.bots import Lineup
from server_sim.play.choices import ANSWER, Choice, Role, seat_of
from server_sim.play.draws import Draw
from server_sim.play.scoring import score
from server_sim.play.trials import Situation

# Each part counts its changes from a higher start, so a browser never takes new for old.
_CHANGES_IN_A_PART = 1_000_000


def open_group(
    room: Room,
    part: Part,
    number: int,
    players: Mapping[str, Player],
    *,
    treatment: int = 1,
    first_round: int | None = None,
    kept_for: Mapping[str, int] | None = None,
) -> GroupState:
    game, seed = part.games[treatment - 1], part.seed_in(room)
    # One treatment may be shorter than another.
    at = part.setup.first_round if first_round is None else first_round
    at = min(at, part.length_of(game, room))
    group = Group(room=room, part=part, treatment=treatment, number=number, round_number=at)
    group.sequence = (part.number - 1) * _CHANGES_IN_A_PART
    sql.insert(group)
    seats = {
        name: Seat(
            group=group,
            role=name,
            player=players.get(name),
            kept_for_id=(kept_for or {}).get(name),
            is_briefed=name not in players,
        )
        for name in game.rules.seats
    }
    for seat in seats.values():
        sql.insert(seat)
    if game.rules.live:
        # It has one round, in which nobody is ever on turn.
        action_log.open_server(part, number)
    round_state = rounds.RoundState(at, draw_for(game, seed, at), game.rules.first_levers)
    return GroupState(room, part, group, _new_round(group, round_state), round_state, seats)


def record_move(state: GroupState, seat: str, choice: Choice, source: Move.Source) -> None:
    turn = choice.turn_of(seat)
    state.round_state = rounds.play(state.game.rules, state.round_state, turn, choice)
    mover: dict[str, Any] = {
        "role": turn,
        "player_id": state.seats[seat].player_id,
        "source": source,
    }
    if source in (Move.Source.PLAYER, Move.Source.PROGRAM):
        mover["decision_seconds"] = _seconds_on_turn(state, turn)
    move = Move(round_id=state.round.pk, **mover, **vars(choice))
    state.moves[turn] = sql.insert(move, needs_id=False)
    mark_as_briefed(state, seat)


def mark_as_briefed(state: GroupState, seat: str) -> None:
    """The seat's timers start anew, without the time for reading."""
    if not (row := state.seats[seat]).is_briefed:
        row.is_briefed, row.briefed_at = True, timezone.now()
        sql.update(row, "is_briefed", "briefed_at")
        timers.restart(state, seat)


def move_by_bot(state: GroupState, turn: str, source: Move.Source) -> None:
    """A student who runs out of time is not made to play another's strategy."""
    lineup, seat = state.game.lesson.bots if source == Move.Source.BOT else Lineup(), seat_of(turn)
    # LA answers an open request before anything else.
    while turn in state.on_turn:
        record_move(state, seat, bots.choose(state, seat, lineup), source)


def close_round(state: GroupState) -> None:
    """Bots make the moves that are still missing, but for those that B has set in advance."""
    while state.on_turn:
        if not _make_an_automatic_move(state):
            move_by_bot(state, state.on_turn[0], Move.Source.TIMEOUT)


def leave_result(state: GroupState) -> None:
    """A group that is to be rematched then waits for all the others."""
    if not state.room.rematches:
        open_next_round(state)
        return
    for seat in state.seats.values():
        seat.done_with_round = state.round.number
        sql.update(seat, "done_with_round")


def open_next_round(state: GroupState) -> None:
    round_state, outcome = state.round_state, outcome_of(state.round)
    assert outcome is not None
    draw = draw_for(state.game, state.part.seed_in(state.room), round_state.number + 1)
    following = rounds.next_round(state.game.rules, round_state, draw, outcome.trial.penalties)
    timers.restart(state)
    made_ahead = state.predictions.next_round if state.round.predictions else None
    predictions = Predictions(this_round=made_ahead) if made_ahead else None
    state.round = _new_round(state.group, following, predictions)
    state.group.round_number = following.number
    state.last_heavy_move = round_state.moves.get(Role.A)
    state.round_state, state.moves = following, {}


def advance(state: GroupState) -> None:
    """Do all that needs no person, and set the timers of those who are waited for."""
    if state.room.status == Room.Status.PLAYING and not (state.is_over or state.game.rules.live):
        if state.is_scored and not state.waits_for_the_class and _result_has_been_read(state):
            leave_result(state)
        while _make_an_automatic_move(state):
            pass
        if not state.is_scored and not state.on_turn:
            _score(state)
    timers.set_deadlines(state)
    state.group.sequence += 1
    sql.update(state.group, "round_number", "finished", "sequence")


def _new_round(
    group: Group, round_state: rounds.RoundState, predictions: Predictions | None = None
) -> Round:
    row = Round(
        predictions=predictions and predictions.model_dump(mode="json"),
        group_id=group.pk,
        opened_at=timezone.now(),
        number=round_state.number,
        levers=" ".join(sorted(round_state.levers)),
        server_down=round_state.server_down,
        penalties=Penalties(penalties=round_state.penalties).model_dump(mode="json")
        if round_state.penalties
        else None,
        need=round_state.draw.need,
        other_needs="".join(str(int(need)) for need in round_state.draw.other_needs),
        urgency=round_state.draw.urgency,
        worker_memory_factor=round_state.draw.worker_memory_factor,
    )
    return sql.insert(row)


def _seconds_on_turn(state: GroupState, turn: str) -> float | None:
    """Since the turn came, the briefing was read or a pause ended, whichever was last."""
    waited_for = () if turn in (Role.A, Role.LA) else (Role.A, ANSWER)
    moments = [
        *(state.round.opened_at, state.seats[seat_of(turn)].briefed_at, state.room.resumed_at),
        *(state.moves[each].made_at for each in waited_for if each in state.moves),
    ]
    if state.round.opened_at is None:
        return None
    return round((timezone.now() - max(filter(None, moments))).total_seconds(), 2)


def _result_has_been_read(state: GroupState) -> bool:
    someone_has = any(seat.done_with_round == state.round.number for seat in state.seats.values())
    return someone_has and not state.still_reading()


def _make_an_automatic_move(state: GroupState) -> bool:
    for turn in state.on_turn:
        if state.seats[seat_of(turn)].player is None:
            move_by_bot(state, turn, Move.Source.BOT)
            return True
        plan = state.plans.seats.get(turn) if state.round.plans else None
        if plan and (reply := plan.reply_to(state.moves[Role.A].choice)):
            record_move(state, turn, reply, Move.Source.PLAN)
            return True
    return False


def _score(state: GroupState) -> None:
    round_state = state.round_state
    situation = None if round_state.server_down else Situation.of(round_state)
    state.round.outcome, state.round.chart = _scored(state.game, situation, round_state.draw)
    sitting = {seat: player.pk for seat, player in state.players.items()}
    state.round.occupants = Occupants(players=sitting).model_dump(mode="json")
    sql.update(state.round, "outcome", "chart", "occupants")
    if state.round.number == rounds.PRACTICE:
        return
    for name, seat in state.seats.items():
        seat.score += state.round.outcome["scores"][name]
        sql.update(seat, "score")
    state.group.finished = state.round.number >= state.length


@lru_cache(maxsize=1024)
def _scored(game: CachedLesson, situation: Situation | None, draw: Draw) -> tuple[Any, Any]:
    """The outcome and the chart, as stored. Many groups in a hall make the same moves."""
    outcome, chart = score(game.rules, situation, draw)
    return outcome.model_dump(mode="json"), chart and chart.model_dump(mode="json")
