"""What a seated player can do. A refusal rolls the transaction back, so it changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from games.classroom import announce, flow, rooms
from games.classroom.models import Group, Move, Room
from games.classroom.table import Table, lock_tables
from server_sim.errors import RefusedError
from server_sim.play.choices import Choice, Plan, Role
from server_sim.play.rounds import check_plan
from server_sim.text import phrase as _


def submit_move(player_id: int, round_number: int, choice: Choice) -> None:
    with _acting(player_id, round_number) as (table, role):
        if (made := table.moves.get(role)) and made.source in Move.BY_BOTS:
            raise RefusedError("late", _("A bot has already moved for you in this round."))
        flow.record_move(table, role, choice, Move.Source.PLAYER)


def submit_plan(player_id: int, round_number: int, plan: Plan) -> None:
    with _acting(player_id, round_number) as (table, role):
        check_plan(table.game.rules, table.state, role, plan)
        table.round.plan = plan.to_json()
        table.round.save(update_fields=["plan"])


def leave_result(player_id: int, round_number: int) -> None:
    with _acting(player_id, round_number) as (table, role):
        if not table.is_scored:
            raise RefusedError("out_of_turn", _("This round has not been played yet."))
        seat = table.seats[role]
        seat.done_with_round = round_number
        seat.save(update_fields=["done_with_round"])


@contextmanager
def _acting(player_id: int, round_number: int) -> Iterator[tuple[Table, Role]]:
    with transaction.atomic():
        tables = lock_tables(Group.of_player(player_id))
        role = tables[0].role_of(player_id) if tables else None
        if role is None:
            raise RefusedError("no_seat", _("You have no seat in a game."))
        table = tables[0]
        _check_round_is_open(table, round_number)
        yield table, role
        if table.players[role].missed_turns:
            flow.welcome_back(table, role)
        flow.settle(table)
        announce.tables_changed([table])
    if table.group.finished:
        rooms.end_if_finished(table.room.pk)


def _check_round_is_open(table: Table, round_number: int) -> None:
    if table.is_over:
        raise RefusedError("ended", _("The game is over."))
    if table.room.status == Room.Status.PAUSED:
        raise RefusedError("paused", _("The teacher has paused the game."))
    if round_number < table.round.number:
        raise RefusedError("late", _("Round %(number)s is already over.", number=round_number))
    if round_number > table.round.number:
        raise RefusedError("out_of_turn", _("That round has not started yet."))
