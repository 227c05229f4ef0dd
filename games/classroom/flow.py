"""Moving a locked table forward. The services that call this hold the transaction."""

from collections.abc import Mapping
from datetime import timedelta

from games.classroom import bots
from games.classroom.models import (
    Deadline,
    Group,
    Move,
    Occupants,
    Penalties,
    Player,
    Room,
    Round,
    Seat,
)
from games.classroom.table import Table, outcome_of
from server_sim.play import rounds
from server_sim.play.bots import Lineup
from server_sim.play.choices import Choice, Plan, Role
from server_sim.play.draws import draw_game
from server_sim.play.scoring import score_round

RESULT = ""
SECONDS_WHEN_AWAY = 5


def open_table(room: Room, number: int, first_round: int, players: Mapping[Role, Player]) -> Table:
    game = room.game
    group = Group.objects.create(room=room, number=number, round_number=first_round)
    seats = {role: Seat(group=group, role=role, player=players.get(role)) for role in Role}
    Seat.objects.bulk_create(seats.values())
    state = rounds.RoundState(first_round, draw_game(game.rules, room.seed)[first_round - 1])
    return Table(room, game, group, _new_round(group, state), seats)


def record_move(table: Table, role: Role, choice: Choice, source: Move.Source) -> None:
    rounds.play(table.game.rules, table.state, role, choice)
    table.moves[role] = Move.objects.create(
        round=table.round,
        role=role,
        player=table.seats[role].player,
        source=source,
        **choice.model_dump(),
    )


def move_by_bot(table: Table, role: Role, source: Move.Source) -> None:
    """A student who runs out of time is not made to play another's strategy."""
    lineup = table.room.lineup if source == Move.Source.BOT else Lineup()
    record_move(table, role, bots.choose(table, role, lineup), source)


def open_next_round(table: Table) -> None:
    state, rules = table.state, table.game.rules
    outcome = outcome_of(table.round)
    assert outcome is not None
    draw = draw_game(rules, table.room.seed)[state.number]
    following = rounds.next_round(rules, state, draw, outcome.trial.penalties)
    if deadline := table.deadlines.pop(RESULT, None):
        deadline.delete()
    table.round = _new_round(table.group, following)
    table.group.round_number = following.number
    table.last_heavy_move = state.moves.get(Role.A)
    table.moves = {}


def settle(table: Table) -> None:
    """Do all that needs no person, and set the timers of those who are waited for."""
    if table.room.status == Room.Status.PLAYING and not table.is_over:
        if table.is_scored and _everyone_has_read_the_result(table):
            open_next_round(table)
        while _make_an_automatic_move(table):
            pass
        if not table.is_scored and not table.on_turn:
            _score(table)
    _set_deadlines(table)
    table.group.sequence += 1
    table.group.save(update_fields=["round_number", "finished", "sequence"])


def welcome_back(table: Table, role: Role) -> None:
    """Forget the missed turns, and give back the time that being away cut short."""
    player = table.players[role]
    player.missed_turns = 0
    player.save(update_fields=["missed_turns"])
    if deadline := table.deadlines.pop(role, None):
        deadline.delete()


def stop_waiting_for(table: Table, role: Role) -> None:
    """Treat a player who has gone as away, without waiting for a turn to be missed."""
    player = table.players[role]
    player.missed_turns = 1
    player.save(update_fields=["missed_turns"])
    soon = table.room.clock() + timedelta(seconds=SECONDS_WHEN_AWAY)
    if (deadline := table.deadlines.get(role)) and deadline.due_at > soon:
        table.deadlines.pop(role).delete()


def _new_round(group: Group, state: rounds.RoundState) -> Round:
    return Round.objects.create(
        group=group,
        number=state.number,
        levers=" ".join(sorted(state.levers)),
        server_down=state.server_down,
        penalties=Penalties(penalties=state.penalties).model_dump(mode="json")
        if state.penalties
        else None,
        need=state.draw.need,
        urgency=state.draw.urgency,
        worker_memory_factor=state.draw.worker_memory_factor,
    )


def _everyone_has_read_the_result(table: Table) -> bool:
    someone_has = any(seat.done_with_round == table.round.number for seat in table.seats.values())
    return someone_has and not table.still_reading()


def _make_an_automatic_move(table: Table) -> bool:
    for role in table.on_turn:
        if table.seats[role].player is None:
            move_by_bot(table, role, Move.Source.BOT)
            return True
        planned = role == Role.B and table.round.plan
        if planned and (reply := Plan.parse(planned).reply_to(table.moves[Role.A].choice)):
            record_move(table, role, reply, Move.Source.PLAN)
            return True
    return False


def _score(table: Table) -> None:
    outcome, chart = score_round(table.game.rules, table.state)
    table.round.outcome = outcome.model_dump(mode="json")
    table.round.chart = chart.model_dump(mode="json") if chart else None
    sitting = {role: player.pk for role, player in table.players.items()}
    table.round.occupants = Occupants(players=sitting).model_dump(mode="json")
    table.round.save(update_fields=["outcome", "chart", "occupants"])
    for role, seat in table.seats.items():
        seat.score += outcome.scores[role]
        seat.save(update_fields=["score"])
    table.group.finished = table.round.number >= table.game.rules.rounds


def _set_deadlines(table: Table) -> None:
    wanted = _seconds_allowed(table)
    for key in table.deadlines.keys() - wanted.keys():
        table.deadlines.pop(key).delete()
    for key in wanted.keys() - table.deadlines.keys():
        due_at = table.room.clock() + timedelta(seconds=wanted[key])
        table.deadlines[key] = Deadline.objects.create(group=table.group, role=key, due_at=due_at)


def _seconds_allowed(table: Table) -> dict[str, float]:
    seconds = table.room.move_seconds
    if not seconds or table.is_over:
        return {}
    if table.round.number == 1:
        seconds *= 2  # Everyone is still reading what their role is.
    if table.is_scored:
        return {RESULT: seconds * 2 / 3}
    allowed: dict[str, float] = {}
    for role in table.on_turn:
        if player := table.players.get(role):
            # LA decides while A and B do, so LA has as long as both.
            full = seconds * 2 if role == Role.LA else seconds
            allowed[role] = min(full, SECONDS_WHEN_AWAY) if player.is_away else full
    return allowed
