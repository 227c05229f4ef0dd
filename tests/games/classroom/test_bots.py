from io import BytesIO

import pytest

from games.accounts.models import Visitor
from games.classroom.models import Move, Room, Round
from games.classroom.queries.rounds import observed_play_of
from games.classroom.services.rooms import controls
from games.history import import_export
from server_sim.errors import RefusedError
from server_sim.play.bots import Lineup
from server_sim.play.choices import Choice
from server_sim.play.draws import draw_game

MODEST = Choice(workers=16, nice=19)


@pytest.fixture
def alone(new_class):
    """A student as A, with a B that bears a grudge and an LA that does nothing."""
    return new_class(1, rounds=4, bots=Lineup(a="modest", b="grim", la="hands_off"))


def moves_of(role):
    return list(Move.objects.filter(role=role).order_by("pk"))


def test_the_teachers_bot_remembers_earlier_rounds(alone):
    Room.objects.update(seed=next(seed for seed in range(999) if is_calm(alone.room, seed)))
    Round.objects.update(need=False)
    for move in (MODEST, Choice(workers=96), Choice(workers=32)):
        alone.move("A", move)
        alone.next_round()
    assert [move.workers for move in moves_of("B")] == [0, 32, 32]
    assert {move.action for move in moves_of("LA")} == {"keep"}


def is_calm(room, seed):
    draws = draw_game(room.current_part().games[0].rules, seed)
    return not any(draw.need or draw.worker_memory_factor != 1 for draw in draws)


def test_a_student_who_runs_out_of_time_gets_the_best_response_and_not_the_bots_strategy(alone):
    alone.wait(61)
    assert [(move.source, move.workers) for move in moves_of("A")] == [("timeout", 96)]


def test_the_bots_go_with_an_export(alone, teacher):
    controls.end(alone.room.pk)
    with BytesIO(import_export.export(alone.room, "all.json")) as file:
        copy = import_export.import_file(Visitor("x", teacher.pk), file)
    assert copy.current_part().games[0].lesson.bots.b == "grim"


def test_only_peoples_own_moves_are_fitted(alone):
    alone.wait(61)
    with pytest.raises(RefusedError, match="No person has played"):
        observed_play_of(alone.room.current_part())
    alone.wait(41)
    alone.move("A", MODEST)
    [observed] = observed_play_of(alone.room.current_part()).rounds
    assert (observed.heavy, observed.decided) == (MODEST, ("A",))
