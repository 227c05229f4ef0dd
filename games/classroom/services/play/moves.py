"""Applying what seated players send: a move, a plan, a prediction, or that they have read on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from django.db import transaction

from games.classroom.group_state import GroupState
from games.classroom.models import Move, Plans, Room
from games.classroom.realtime import notify
from games.classroom.services.locking import lock_seats
from games.classroom.services.play import action_log, lockstep, round_flow, timers
from games.core import round_trips, sql
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.play.choices import Choice, Plan, seat_of
from server_sim.play.predictions import Question, check_prediction
from server_sim.play.rounds import check_plan, menu


@dataclass(frozen=True)
class PlayerCommand:
    player_id: int
    round_number: int
    # Whether the rest of the group must not learn that it was sent, or when.
    is_private: ClassVar[bool] = False

    def check(self, state: GroupState) -> None:
        _check_round_is_open(state, self.round_number)

    def apply(self, state: GroupState, seat: str) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class SubmitMove(PlayerCommand):
    choice: Choice

    def apply(self, state: GroupState, seat: str) -> None:
        _check_no_bot_has_moved(state, self.choice.turn_of(seat))
        round_flow.record_move(state, seat, self.choice, Move.Source.PLAYER)


@dataclass(frozen=True)
class ChooseOption(PlayerCommand):
    """A program's move, by its place on the menu of the seat's turn."""

    part_number: int
    turn: str
    option: int

    def check(self, state: GroupState) -> None:
        if self.part_number != state.part.number:
            raise RefusedError("late", _("That move is for another lesson."))
        super().check(state)

    def apply(self, state: GroupState, seat: str) -> None:
        if self.turn not in state.turns_of(seat):
            if seat_of(self.turn) == seat:
                _check_no_bot_has_moved(state, self.turn)
            raise RefusedError("out_of_turn", _("It is not your turn."))
        choices = menu(state.game.rules, state.round_state.levers, self.turn)
        if self.option >= len(choices):
            raise RefusedError(
                "illegal", _("The options are 0 to %(last)s.", last=len(choices) - 1)
            )
        round_flow.record_move(state, seat, choices[self.option], Move.Source.PROGRAM)


@dataclass(frozen=True)
class SetPlan(PlayerCommand):
    plan: Plan

    def apply(self, state: GroupState, seat: str) -> None:
        check_plan(state.game.rules, state.round_state, seat, self.plan)
        plans = Plans(seats=state.plans.seats | {seat: self.plan})
        state.round.plans = plans.model_dump(mode="json")
        sql.update(state.round, "plans")


@dataclass(frozen=True)
class Predict(PlayerCommand):
    """Only a B with no job predicts on its own turn, so any sign of it would tell that secret."""

    question: Question
    answer: str
    is_private = True

    def check(self, state: GroupState) -> None:
        """A pause is a good time to think, so it does not stop a prediction."""
        _check_round_is_open(state, self.round_number, even_in_a_pause=True)

    def apply(self, state: GroupState, seat: str) -> None:
        check_prediction(state.game.rules, state.round_state, seat, self.question, self.answer)
        made = state.predictions
        answers = made.next_round if self.question.is_for_next_round else made.this_round
        answers.setdefault(seat, {})[self.question.about] = self.answer
        state.round.predictions = made.model_dump(mode="json")
        sql.update(state.round, "predictions")


@dataclass(frozen=True)
class FinishBriefing(PlayerCommand):
    def check(self, state: GroupState) -> None:
        """It may come during a pause, or after the round has moved on."""

    def apply(self, state: GroupState, seat: str) -> None:
        round_flow.mark_as_briefed(state, seat)
        if state.game.rules.live:
            transaction.on_commit(lambda: action_log.start_if_all_are_briefed(state.part))


@dataclass(frozen=True)
class LeaveResult(PlayerCommand):
    def apply(self, state: GroupState, seat: str) -> None:
        if not state.is_scored:
            raise RefusedError("out_of_turn", _("This round has not been played yet."))
        state.seats[seat].done_with_round = self.round_number
        sql.update(state.seats[seat], "done_with_round")


def apply_commands(commands: Sequence[PlayerCommand]) -> list[RefusedError | None]:
    """In order and in one transaction, so that a hall's burst of moves shares its cost."""
    refusals: list[RefusedError | None] = []
    changed, outbox = [], notify.Outbox()
    with transaction.atomic(), round_trips.batched():
        seats = lock_seats({command.player_id for command in commands})
        for command in commands:
            try:
                state, seat = seat_among(seats, command.player_id)
                command.check(state)
                command.apply(state, seat)
            except RefusedError as refusal:
                # Its traceback would keep the whole batch's rows from being freed.
                refusals.append(refusal.with_traceback(None))
                continue
            refusals.append(None)
            if command.is_private:
                continue
            if state.players[seat].missed_turns:
                timers.welcome_back(state, seat)
            round_flow.advance(state)
            outbox.add(state)
            changed.append(state)
        outbox.send()
    lockstep.advance_rooms_of(changed)
    return refusals


def seat_among(
    seats: Mapping[int, tuple[GroupState, str]], player_id: int
) -> tuple[GroupState, str]:
    if player_id not in seats:
        raise RefusedError("no_seat", _("You have no seat in a game."))
    return seats[player_id]


def _check_no_bot_has_moved(state: GroupState, turn: str) -> None:
    if (made := state.moves.get(turn)) and made.source in Move.BY_BOTS:
        raise RefusedError("late", _("A bot has already moved for you in this round."))


def _check_round_is_open(
    state: GroupState, round_number: int, *, even_in_a_pause: bool = False
) -> None:
    if state.is_over:
        raise RefusedError("ended", _("The game is over."))
    if state.game.rules.live:
        raise RefusedError("illegal", _("This lesson has no rounds."))
    if state.room.status == Room.Status.PAUSED and not even_in_a_pause:
        raise RefusedError("paused", _("The teacher has paused the game."))
    if round_number < state.round.number:
        raise RefusedError("late", _("Round %(number)s is already over.", number=round_number))
    if round_number > state.round.number:
        raise RefusedError("out_of_turn", _("That round has not started yet."))
