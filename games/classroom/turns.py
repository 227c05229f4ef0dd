"""What a seated player can do. A refusal rolls the transaction back, so it changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from games.classroom import announce, flow, pace, timers
from games.classroom.models import Group, Move, Plans, Room
from games.classroom.table import Table, lock_tables
from server_sim.errors import RefusedError
from server_sim.play.choices import Choice, Plan
from server_sim.play.rounds import check_plan
from server_sim.text import phrase as _


def submit_move(player_id: int, round_number: int, choice: Choice) -> None:
    with _acting(player_id, round_number) as (table, name):
        if (made := table.moves.get(choice.turn_of(name))) and made.source in Move.BY_BOTS:
            raise RefusedError("late", _("A bot has already moved for you in this round."))
        flow.record_move(table, name, choice, Move.Source.PLAYER)


def submit_plan(player_id: int, round_number: int, plan: Plan) -> None:
    with _acting(player_id, round_number) as (table, name):
        check_plan(table.game.rules, table.state, name, plan)
        table.round.plans = Plans(seats=table.plans.seats | {name: plan}).model_dump(mode="json")
        table.round.save(update_fields=["plans"])


def leave_result(player_id: int, round_number: int) -> None:
    with _acting(player_id, round_number) as (table, name):
        if not table.is_scored:
            raise RefusedError("out_of_turn", _("This round has not been played yet."))
        seat = table.seats[name]
        seat.done_with_round = round_number
        seat.save(update_fields=["done_with_round"])


def seated(player_id: int) -> tuple[Table, str]:
    """Within a transaction: the player's table, locked, and the name of their seat."""
    tables = lock_tables(Group.of_player(player_id))
    if (name := tables[0].seat_of(player_id) if tables else None) is None:
        raise RefusedError("no_seat", _("You have no seat in a game."))
    return tables[0], name


@contextmanager
def _acting(player_id: int, round_number: int) -> Iterator[tuple[Table, str]]:
    with transaction.atomic():
        table, name = seated(player_id)
        _check_round_is_open(table, round_number)
        yield table, name
        if table.players[name].missed_turns:
            timers.welcome_back(table, name)
        flow.settle(table)
        announce.tables_changed([table])
    pace.after(table)


def _check_round_is_open(table: Table, round_number: int) -> None:
    if table.is_over:
        raise RefusedError("ended", _("The game is over."))
    if table.room.status == Room.Status.PAUSED:
        raise RefusedError("paused", _("The teacher has paused the game."))
    if round_number < table.round.number:
        raise RefusedError("late", _("Round %(number)s is already over.", number=round_number))
    if round_number > table.round.number:
        raise RefusedError("out_of_turn", _("That round has not started yet."))
