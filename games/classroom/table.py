"""One group's rows, loaded together and read as the library's state."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import F, QuerySet

from games.classroom.game import Game
from games.classroom.models import Deadline, Group, Move, Player, Room, Round, Seat
from server_sim.play.choices import Choice, Role
from server_sim.play.draws import Draw
from server_sim.play.previews import Option
from server_sim.play.rounds import RoundState, on_turn
from server_sim.play.scoring import Outcome
from server_sim.play.sight import see


@dataclass
class Table:
    room: Room
    game: Game
    group: Group
    round: Round
    seats: dict[Role, Seat]
    moves: dict[Role, Move] = field(default_factory=dict)
    deadlines: dict[str, Deadline] = field(default_factory=dict)
    last_heavy_move: Choice | None = None

    @property
    def state(self) -> RoundState:
        return state_of(self.round, self.moves.values())

    @property
    def is_scored(self) -> bool:
        return self.round.outcome is not None

    @property
    def is_over(self) -> bool:
        return self.group.finished or self.room.status == Room.Status.ENDED

    @property
    def on_turn(self) -> tuple[Role, ...]:
        return () if self.is_over or self.is_scored else on_turn(self.game.rules, self.state)

    @property
    def players(self) -> dict[Role, Player]:
        return {role: seat.player for role, seat in self.seats.items() if seat.player}

    def role_of(self, player_id: int) -> Role | None:
        return next((r for r, seat in self.seats.items() if seat.player_id == player_id), None)

    def options(self, role: Role) -> Sequence[Option]:
        sight = see(self.game.rules, self.state, role)
        return self.game.previewer.options(sight, self.last_heavy_move)

    def still_reading(self) -> list[Role]:
        """Who is here and has yet to leave the round's result."""
        return [
            role
            for role, player in self.players.items()
            if self.seats[role].done_with_round < self.round.number
            and player.is_online
            and not player.is_away
        ]


def state_of(row: Round, moves: Iterable[Move]) -> RoundState:
    return RoundState(
        number=row.number,
        draw=Draw(row.need, row.urgency, row.worker_memory_factor),
        levers=frozenset(row.levers.split()),
        server_down=row.server_down,
        moves={Role(move.role): move.choice for move in moves},
    )


def outcome_of(row: Round) -> Outcome | None:
    return None if row.outcome is None else Outcome.model_validate(row.outcome)


def lock_tables(groups: QuerySet[Group]) -> list[Table]:
    """Within a transaction. Whoever also locks the room does so first."""
    return load_tables(groups.select_for_update(no_key=True))


def load_tables(groups: QuerySet[Group]) -> list[Table]:
    """Groups of one room, in a fixed number of queries."""
    by_id = {group.pk: group for group in groups}
    if not by_id:
        return []
    # Read after the lock is held, so that a pause which was waited for is seen.
    room = Room.objects.get(pk=next(iter(by_id.values())).room_id)
    game = room.game
    seats: dict[int, dict[Role, Seat]] = defaultdict(dict)
    for seat in Seat.objects.filter(group__in=by_id).select_related("player").order_by("role"):
        seats[seat.group_id][Role(seat.role)] = seat

    tables: dict[int, Table] = {}
    recent = Round.objects.filter(group__in=by_id, number__gte=F("group__round_number") - 1)
    rounds = {row.pk: row for row in recent}
    for row in rounds.values():
        group = by_id[row.group_id]
        if row.number == group.round_number:
            tables[group.pk] = Table(room, game, group, row, seats[group.pk])
    for move in Move.objects.filter(round__in=rounds):
        table = tables.get(rounds[move.round_id].group_id)
        if table and move.round_id == table.round.pk:
            table.moves[Role(move.role)] = move
        elif table and move.role == Role.A:
            table.last_heavy_move = move.choice
    for deadline in Deadline.objects.filter(group__in=tables):
        tables[deadline.group_id].deadlines[deadline.role] = deadline
    return list(tables.values())
