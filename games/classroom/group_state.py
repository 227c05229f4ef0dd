"""A group's rows in memory: its room, its current round, its seats, moves and deadlines."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from games.classroom.lesson_cache import CachedLesson
from games.classroom.models import (
    Deadline,
    Group,
    Move,
    Part,
    Penalties,
    Plans,
    Player,
    Predictions,
    Room,
    Round,
    Seat,
)
from server_sim.play.choices import Choice, seat_of
from server_sim.play.draws import Draw, draw_game, practice_draw
from server_sim.play.rounds import PRACTICE, RoundState, on_turn
from server_sim.play.rules import MAX_ROUNDS
from server_sim.play.scoring import Outcome


@dataclass
class GroupState:
    room: Room
    part: Part
    group: Group
    round: Round
    round_state: RoundState
    seats: dict[str, Seat]
    moves: dict[str, Move] = field(default_factory=dict)
    deadlines: dict[str, Deadline] = field(default_factory=dict)
    last_heavy_move: Choice | None = None
    _open_turns: tuple[RoundState | None, tuple[str, ...]] = (None, ())

    @property
    def game(self) -> CachedLesson:
        return self.part.games[self.group.treatment - 1]

    @property
    def plans(self) -> Plans:
        return Plans.model_validate(self.round.plans or {})

    @property
    def predictions(self) -> Predictions:
        return Predictions.model_validate(self.round.predictions or {})

    @property
    def length(self) -> int:
        return self.part.length_of(self.game, self.room)

    @property
    def is_scored(self) -> bool:
        return self.round.outcome is not None

    @property
    def is_over(self) -> bool:
        return self.group.finished or self.part.ended_at is not None

    @property
    def waits_for_the_class(self) -> bool:
        if self.room.rematches:
            read = (seat.done_with_round == self.round.number for seat in self.seats.values())
            return self.is_scored and not self.is_over and all(read)
        is_at_the_front = self.room.is_lockstep and self.round.number >= self.part.open_round
        return is_at_the_front and self.is_scored and not self.is_over

    @property
    def on_turn(self) -> tuple[str, ...]:
        if self.game.rules.live:
            return ()
        if self._open_turns[0] is not self.round_state:
            self._open_turns = self.round_state, on_turn(self.game.rules, self.round_state)
        return () if self.is_over or self.is_scored else self._open_turns[1]

    @property
    def players(self) -> dict[str, Player]:
        return {name: player for name, seat in self.seats.items() if (player := seat.player)}

    @property
    def is_deserted(self) -> bool:
        """Whether every student in the group, if it has any, has gone."""
        return all(player.is_away and not player.is_online for player in self.players.values())

    def seat_of(self, player_id: int) -> str | None:
        return next(
            (name for name, seat in self.seats.items() if seat.player_id == player_id), None
        )

    def turns_of(self, seat: str) -> list[str]:
        """The open ones."""
        return [turn for turn in self.on_turn if seat_of(turn) == seat]

    def still_reading(self) -> list[str]:
        """Who is here and has yet to leave the round's result."""
        return [
            name
            for name, player in self.players.items()
            if self.seats[name].done_with_round < self.round.number
            and player.is_online
            and not player.is_away
        ]


def draw_for(game: CachedLesson, seed: int, number: int) -> Draw:
    if number == PRACTICE:
        return practice_draw(game.rules)
    return _draws_of(game, seed)[number - 1]


@lru_cache(maxsize=256)
def _draws_of(game: CachedLesson, seed: int) -> tuple[Draw, ...]:
    return draw_game(game.rules, seed, MAX_ROUNDS)


def round_state_of(row: Round, moves: Iterable[Move]) -> RoundState:
    return RoundState(
        number=row.number,
        draw=Draw(
            row.need,
            row.urgency,
            row.worker_memory_factor,
            tuple(each == "1" for each in row.other_needs),
        ),
        levers=frozenset(row.levers.split()),
        server_down=row.server_down,
        penalties=Penalties.model_validate(row.penalties).penalties if row.penalties else (),
        moves={move.role: move.choice for move in moves},
    )


def outcome_of(row: Round) -> Outcome | None:
    return None if row.outcome is None else Outcome.model_validate(row.outcome)
