"""Many players' acts in one transaction."""

import asyncio
from random import Random

import pytest

from frontend.sync_bridge import BatchedCalls
from games.classroom.models import Deadline, Group, Move, Part, Player, Room, Round, Seat
from games.classroom.realtime import topics
from games.classroom.realtime.forecasts import Forecaster, ForecastRequest
from games.classroom.services.play import moves
from games.core import sql
from server_sim.play.choices import Choice, Role
from server_sim.play.hints import Hints
from server_sim.play.rounds import menu
from server_sim.play.visibility import observe
from tests.support.classroom import KEEP


def random_acts(lecture, rng):
    """Of every kind, in turn or not, and some of them twice."""
    acts = []
    for state in lecture.states():
        for seat, player in state.players.items():
            choice = rng.choice(menu(state.game.rules, state.round_state.levers, seat))
            number = state.round.number
            acts += [
                moves.SubmitMove(player.pk, number, choice),
                moves.LeaveResult(player.pk, number),
            ]
    return rng.choices(acts, k=len(acts))


def course_of(lecture, seed, at_once):
    rng, refused = Random(seed), []
    for _step in range(12):
        acts = random_acts(lecture, rng)
        for batch in [acts] if at_once else ([act] for act in acts):
            refused += [refusal and refusal.code for refusal in moves.apply_commands(batch)]
    played = Round.objects.filter(group__room=lecture.room).values_list(
        "levers", "outcome", "chart"
    )
    seats = Seat.objects.filter(group__room=lecture.room).order_by("pk")
    return refused, list(played), list(seats.values_list("score", "group__sequence"))


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_does_what_its_acts_do_one_by_one(new_class, monkeypatch, seed):
    monkeypatch.setattr("secrets.randbits", lambda _bits: seed)
    together, apart = (course_of(new_class(9, rounds=9), seed, each) for each in (True, False))
    assert together == apart
    assert {None, "repeated", "out_of_turn"} <= set(together[0])
    assert sum(bool(outcome) for _levers, outcome, _chart in together[1]) > 3


def test_one_batch_serves_several_rooms_in_different_rounds(new_class):
    ahead, behind = new_class(), new_class(2, slugs=["memory"])
    ahead.play_round(heavy=64)
    ahead.next_round()
    acts = [
        moves.SubmitMove(ahead.id_of("A"), 2, Choice(workers=8)),
        moves.SubmitMove(0, 1, Choice(workers=8)),
        moves.SubmitMove(behind.id_of("A"), 1, Choice(workers=32)),
    ]
    assert [each and each.code for each in moves.apply_commands(acts)] == [None, "no_seat", None]
    assert [each.group_state().round_state.moves["A"].workers for each in (ahead, behind)] == [
        8,
        32,
    ]
    assert [each.group_state().last_heavy_move for each in (ahead, behind)] == [
        Choice(workers=64),
        None,
    ]


def test_moves_in_one_batch_share_a_snapshot_but_no_result_is_passed_over(new_class, sent):
    lecture = new_class()
    ids, before = {role: lecture.id_of(role) for role in Role}, lecture.group_state().group.sequence
    choices = {"LA": KEEP, "A": Choice(workers=32), "B": Choice(workers=16)}
    commands = [moves.SubmitMove(ids[role], 1, choice) for role, choice in choices.items()]
    commands += [moves.LeaveResult(pk, 1) for pk in ids.values()]
    commands.append(moves.SubmitMove(ids["A"], 2, Choice(workers=8)))
    sent.clear()
    assert not any(moves.apply_commands(commands))
    heard = sent[topics.of_player(lecture.room.pk, ids["B"])]
    steps = [(each["follows"] - before, each["sequence"] - before) for each in heard]
    assert steps == [(0, 3), (3, 4), (4, 5), (5, 7)]
    assert [bool(each["round"]["trial"]) for each in heard] == [True, True, True, False]
    assert heard[-1]["turn"] == "B"


def test_a_request_that_breaks_fails_alone(db):
    sizes = []

    def inverses(numbers):
        sizes.append(len(numbers))
        return [1 / number for number in numbers]

    async def ask():
        batched = BatchedCalls(inverses, most=3)
        return await asyncio.gather(*map(batched, (1, 0, 2, 4, 5)), return_exceptions=True)

    first, broken, *rest = asyncio.run(ask())
    assert (first, type(broken), rest) == (1, ZeroDivisionError, [0.5, 0.25, 0.2])
    assert sizes == [3, 1, 1, 1, 2]


def test_requests_that_come_soon_after_a_batch_share_the_next(db):
    batches = []

    def noted(numbers):
        batches.append(list(numbers))
        return numbers

    async def ask():
        batched = BatchedCalls(noted, most=10, seconds_apart=1)
        await batched(1)
        second = asyncio.create_task(batched(2))
        await asyncio.sleep(0.01)
        return await asyncio.gather(second, batched(3))

    assert asyncio.run(ask()) == [2, 3]
    assert batches == [[1], [2, 3]]


def test_a_refusal_does_not_hold_on_to_its_batch(new_class):
    player = new_class().states()[0].players["A"]
    [refusal] = moves.apply_commands([moves.LeaveResult(player.pk, 99)])
    assert (refusal.code, refusal.__traceback__) == ("out_of_turn", None)


@pytest.mark.parametrize("model", [Room, Part, Player, Group, Seat, Round, Move, Deadline])
def test_rows_are_read_as_the_orm_reads_them(new_class, model):
    new_class().play_round()

    def cells(found):
        return [{k: (type(v), v) for k, v in vars(row).items() if k != "_state"} for row in found]

    assert (
        cells(sql.select(model, id=list(model.objects.values_list("pk", flat=True))))
        == cells(model.objects.order_by("pk"))
        != []
    )


def test_forecasts_go_to_those_who_still_wait_for_them(new_class, sent):
    state, forecaster = new_class().group_state(), Forecaster()
    questions = {
        seat: state.game.previewer.question(
            observe(state.game.rules, state.round_state, seat), None
        )
        for seat in ("A", "LA")
    }
    heavy, administrator = (
        ForecastRequest(state.game.stored_rules, each, Hints.POINTS) for each in questions.values()
    )
    forecaster.order({"first": heavy, "second": heavy, "third": heavy})
    forecaster.order({"second": None, "third": administrator})
    sent.clear()
    try:
        forecaster.fill_next_orders()
    finally:
        forecaster.pool.stop()
    assert {to: message["about"] for to, [message] in sent.items()} == {
        "first": heavy.name,
        "third": administrator.name,
    }
    expected = [option.json for option in state.game.previewer.answer(questions["LA"])]
    assert sent["third"][0]["options"] == expected
