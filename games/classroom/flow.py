"""Moving a locked table forward. The services that call this hold the transaction."""

from collections.abc import Mapping

from games.classroom import bots, timers
from games.classroom.models import (
    Group,
    Move,
    Occupants,
    Part,
    Penalties,
    Player,
    Room,
    Round,
    Seat,
)
from games.classroom.table import Table, draw_for, outcome_of
from server_sim.play import rounds
from server_sim.play.bots import Lineup
from server_sim.play.choices import Choice, Role, seat_of
from server_sim.play.draws import draw_length
from server_sim.play.scoring import score_round

# Each part counts its changes from a higher start, so a browser never takes new for old.
_CHANGES_IN_A_PART = 1_000_000


def open_table(
    room: Room,
    part: Part,
    number: int,
    players: Mapping[str, Player],
    *,
    treatment: int = 1,
    first_round: int | None = None,
    kept_for: Mapping[str, int] | None = None,
) -> Table:
    game, seed = part.games[treatment - 1], part.seed_in(room)
    # One treatment may be shorter than another.
    at = (
        part.setup.first_round
        if first_round is None
        else min(first_round, draw_length(game.rules, seed))
    )
    group = Group.objects.create(
        room=room,
        part=part,
        treatment=treatment,
        number=number,
        round_number=at,
        sequence=(part.number - 1) * _CHANGES_IN_A_PART,
    )
    seats = {
        name: Seat(
            group=group, role=name, player=players.get(name), kept_for_id=(kept_for or {}).get(name)
        )
        for name in game.rules.seats
    }
    Seat.objects.bulk_create(seats.values())
    state = rounds.RoundState(at, draw_for(game, seed, at), game.rules.first_levers)
    return Table(room, part, group, _new_round(group, state), seats)


def record_move(table: Table, seat: str, choice: Choice, source: Move.Source) -> None:
    turn = choice.turn_of(seat)
    rounds.play(table.game.rules, table.state, turn, choice)
    table.moves[turn] = Move.objects.create(
        round=table.round,
        role=turn,
        player=table.seats[seat].player,
        source=source,
        **choice.model_dump(),
    )


def move_by_bot(table: Table, turn: str, source: Move.Source) -> None:
    """A student who runs out of time is not made to play another's strategy."""
    lineup, seat = table.game.lesson.bots if source == Move.Source.BOT else Lineup(), seat_of(turn)
    # LA answers an open request before anything else.
    while turn in table.on_turn:
        record_move(table, seat, bots.choose(table, seat, lineup), source)


def close_round(table: Table) -> None:
    """Bots make the moves that are still missing, but for those that B has set in advance."""
    while table.on_turn:
        if not _make_an_automatic_move(table):
            move_by_bot(table, table.on_turn[0], Move.Source.TIMEOUT)


def open_next_round(table: Table) -> None:
    state, outcome = table.state, outcome_of(table.round)
    assert outcome is not None
    draw = draw_for(table.game, table.part.seed_in(table.room), state.number + 1)
    following = rounds.next_round(table.game.rules, state, draw, outcome.trial.penalties)
    timers.restart(table)
    table.round = _new_round(table.group, following)
    table.group.round_number = following.number
    table.last_heavy_move = state.moves.get(Role.A)
    table.moves = {}


def settle(table: Table) -> None:
    """Do all that needs no person, and set the timers of those who are waited for."""
    if table.room.status == Room.Status.PLAYING and not table.is_over:
        if table.is_scored and not table.waits_for_the_class and _result_has_been_read(table):
            open_next_round(table)
        while _make_an_automatic_move(table):
            pass
        if not table.is_scored and not table.on_turn:
            _score(table)
    timers.set_deadlines(table)
    table.group.sequence += 1
    table.group.save(update_fields=["round_number", "finished", "sequence"])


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
        other_needs="".join(str(int(need)) for need in state.draw.other_needs),
        urgency=state.draw.urgency,
        worker_memory_factor=state.draw.worker_memory_factor,
    )


def _result_has_been_read(table: Table) -> bool:
    someone_has = any(seat.done_with_round == table.round.number for seat in table.seats.values())
    return someone_has and not table.still_reading()


def _make_an_automatic_move(table: Table) -> bool:
    for turn in table.on_turn:
        if table.seats[seat_of(turn)].player is None:
            move_by_bot(table, turn, Move.Source.BOT)
            return True
        plan = table.plans.seats.get(turn) if table.round.plans else None
        if plan and (reply := plan.reply_to(table.moves[Role.A].choice)):
            record_move(table, turn, reply, Move.Source.PLAN)
            return True
    return False


def _score(table: Table) -> None:
    rules = table.game.rules
    outcome, chart = score_round(rules, table.state)
    table.round.outcome = outcome.model_dump(mode="json")
    table.round.chart = chart.model_dump(mode="json") if chart else None
    sitting = {seat: player.pk for seat, player in table.players.items()}
    table.round.occupants = Occupants(players=sitting).model_dump(mode="json")
    table.round.save(update_fields=["outcome", "chart", "occupants"])
    if table.round.number == rounds.PRACTICE:
        return
    for name, seat in table.seats.items():
        seat.score += outcome.scores[name]
        seat.save(update_fields=["score"])
    table.group.finished = table.round.number >= draw_length(rules, table.part.seed_in(table.room))
