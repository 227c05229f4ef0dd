"""One group's rows, loaded together and read as the library's state."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from django.db.models import Model, QuerySet

from games.classroom.game import Game
from games.classroom.models import (
    Deadline,
    Group,
    Move,
    Part,
    Penalties,
    Plans,
    Player,
    Room,
    Round,
    Seat,
)
from server_sim.play.choices import SEATS, Choice, Role, seat_of
from server_sim.play.draws import Draw, draw_game, practice_draw
from server_sim.play.previews import Option
from server_sim.play.rounds import PRACTICE, RoundState, on_turn
from server_sim.play.scoring import Outcome
from server_sim.play.sight import see

_Row = TypeVar("_Row", bound=Model)
_THIS_ROUND_OR_THE_LAST = (
    "AND number >= (SELECT round_number - 1 FROM classroom_group WHERE id = group_id)"
)


@dataclass
class Table:
    room: Room
    part: Part
    group: Group
    round: Round
    seats: dict[str, Seat]
    moves: dict[str, Move] = field(default_factory=dict)
    deadlines: dict[str, Deadline] = field(default_factory=dict)
    last_heavy_move: Choice | None = None

    @property
    def game(self) -> Game:
        return self.part.games[self.group.treatment - 1]

    @property
    def plans(self) -> Plans:
        return Plans.model_validate(self.round.plans or {})

    @property
    def state(self) -> RoundState:
        return state_of(self.round, self.moves.values())

    @property
    def is_scored(self) -> bool:
        return self.round.outcome is not None

    @property
    def is_over(self) -> bool:
        return self.group.finished or self.part.ended_at is not None

    @property
    def waits_for_the_class(self) -> bool:
        is_at_the_front = self.room.is_lockstep and self.round.number >= self.part.open_round
        return is_at_the_front and self.is_scored and not self.is_over

    @property
    def on_turn(self) -> tuple[str, ...]:
        return () if self.is_over or self.is_scored else on_turn(self.game.rules, self.state)

    @property
    def players(self) -> dict[str, Player]:
        return {name: seat.player for name, seat in self.seats.items() if seat.player}

    def seat_of(self, player_id: int) -> str | None:
        return next(
            (name for name, seat in self.seats.items() if seat.player_id == player_id), None
        )

    def turns_of(self, seat: str) -> list[str]:
        """The open ones."""
        return [turn for turn in self.on_turn if seat_of(turn) == seat]

    def options(self, seat: str) -> Sequence[Option]:
        sight = see(self.game.rules, self.state, seat)
        return self.game.previewer.options(sight, self.last_heavy_move)

    def still_reading(self) -> list[str]:
        """Who is here and has yet to leave the round's result."""
        return [
            name
            for name, player in self.players.items()
            if self.seats[name].done_with_round < self.round.number
            and player.is_online
            and not player.is_away
        ]


def draw_for(game: Game, seed: int, number: int) -> Draw:
    if number == PRACTICE:
        return practice_draw(game.rules)
    return draw_game(game.rules, seed)[number - 1]


def state_of(row: Round, moves: Iterable[Move]) -> RoundState:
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


def lock_tables(groups: QuerySet[Group]) -> list[Table]:
    """Within a transaction. Whoever also locks the room does so first."""
    return load_tables(groups.select_for_update(no_key=True))


def load_tables(groups: QuerySet[Group]) -> list[Table]:
    """Groups of one part, in a fixed number of queries."""
    by_id = {group.pk: group for group in groups}
    if not by_id:
        return []
    # Read after the lock is held, so that a pause which was waited for is seen.
    first = next(iter(by_id.values()))
    [room], [part] = _rows(Room, "id", [first.room_id]), _rows(Part, "id", [first.part_id])
    seats = _seats_by_group(by_id)

    tables: dict[int, Table] = {}
    rounds = {row.pk: row for row in _rows(Round, "group_id", by_id, _THIS_ROUND_OR_THE_LAST)}
    for row in rounds.values():
        group = by_id[row.group_id]
        if row.number == group.round_number:
            tables[group.pk] = Table(room, part, group, row, seats[group.pk])
    for move in _rows(Move, "round_id", rounds):
        table = tables.get(rounds[move.round_id].group_id)
        if table and move.round_id == table.round.pk:
            table.moves[move.role] = move
        elif table and move.role == Role.A:
            table.last_heavy_move = move.choice
    for deadline in _rows(Deadline, "group_id", tables):
        tables[deadline.group_id].deadlines[deadline.role] = deadline
    return list(tables.values())


def _seats_by_group(group_ids: Collection[int]) -> dict[int, dict[str, Seat]]:
    seats = sorted(_rows(Seat, "group_id", group_ids), key=lambda seat: SEATS.index(seat.role))
    players = {each.pk: each for each in _rows(Player, "id", [seat.player_id for seat in seats])}
    by_group: dict[int, dict[str, Seat]] = defaultdict(dict)
    for seat in seats:
        seat.player = players[seat.player_id] if seat.player_id else None
        by_group[seat.group_id][seat.role] = seat
    return by_group


def _rows(
    model: type[_Row], column: str, ids: Collection[int | None], also: str = ""
) -> list[_Row]:
    """In SQL, since every move comes this way, and building querysets took most of its time."""
    if not ids:
        return []
    places = ", ".join(["%s"] * len(ids))
    query = f"SELECT * FROM {model._meta.db_table} WHERE {column} IN ({places}) {also} ORDER BY id"
    return list(model._default_manager.raw(query, list(ids)))
