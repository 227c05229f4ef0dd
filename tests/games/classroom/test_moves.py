import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.core import serializers
from django.db import connection

from games.accounts.models import Visitor
from games.classroom.group_state import outcome_of, round_state_of
from games.classroom.models import Deadline, Group, Move, Player, Round, Seat
from games.classroom.services.rooms import controls, creating
from server_sim.errors import RefusedError
from server_sim.play.choices import Action, Choice, Plan, Reply, Role
from tests.support.classroom import KEEP, enter, leave_result, submit_move, submit_plan, switch_on
from tests.support.rules import score_round


def everything():
    models = (Group, Seat, Round, Move, Deadline, Player)
    return [serializers.serialize("json", model.objects.order_by("pk")) for model in models]


def after_a_round(lecture):
    lecture.play_round()
    lecture.next_round()


@pytest.mark.parametrize(
    ("before", "role", "number", "choice", "code"),
    [
        (None, "A", 1, Choice(workers=33), "illegal"),
        (None, "A", 1, Choice(workers=32, nice=-20), "illegal"),
        (None, "A", 1, switch_on("cap"), "illegal"),
        (None, "LA", 1, Choice(action=Action.SWITCH_OFF, lever="cap"), "illegal"),
        (lambda c: c.move("A", 8), "B", 1, Choice(action=Action.SHUT_DOWN), "illegal"),
        (None, "B", 1, Choice(workers=16), "out_of_turn"),
        (None, "A", 2, Choice(workers=8), "out_of_turn"),
        (lambda c: c.move("A", 8), "A", 1, Choice(workers=16), "repeated"),
        (lambda c: c.play_round(), "LA", 1, KEEP, "repeated"),
        (after_a_round, "A", 1, Choice(workers=8), "late"),
        (lambda c: c.wait(60), "A", 1, Choice(workers=8), "late"),
        (lambda c: controls.pause(c.room.pk), "A", 1, Choice(workers=8), "paused"),
        (lambda c: controls.end(c.room.pk), "A", 1, Choice(workers=8), "ended"),
    ],
)
def test_a_refused_move_has_a_reason_and_changes_nothing(
    new_class, sent, before, role, number, choice, code
):
    lecture = new_class()
    if before:
        before(lecture)
    stored = everything()
    sent.clear()
    with pytest.raises(RefusedError) as raised:
        submit_move(lecture.id_of(role), number, choice)
    assert (raised.value.code, str(raised.value)[-1]) == (code, ".")
    assert (everything(), sent) == (stored, {})


def at_once(*calls):
    def in_thread(call):
        try:
            with suppress(RefusedError):
                return submit_move(*call) is None
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(in_thread, calls))


def test_a_move_sent_several_times_at_once_counts_once(new_class):
    lecture = new_class()
    assert at_once(*[(lecture.id_of("A"), 1, Choice(workers=8))] * 6).count(True) == 1
    assert Move.objects.count() == 1


def test_the_last_two_moves_at_once_score_the_round_once(new_class):
    lecture = new_class()
    lecture.move("A", 32)
    at_once((lecture.id_of("B"), 1, Choice()), (lecture.id_of("LA"), 1, KEEP))
    state = lecture.group_state()
    assert state.seats[Role.A].score == pytest.approx(10 * state.round.urgency)


@pytest.mark.parametrize(("heavy", "made_by"), [(96, "plan"), (8, None)])
def test_bs_reply_is_played_when_a_makes_the_move_it_was_for(new_class, heavy, made_by):
    lecture = new_class()
    plan = Plan(replies=(Reply(to=Choice(workers=96), play=Choice(workers=32)),))
    submit_plan(lecture.id_of("B"), 1, plan)
    lecture.move("A", heavy)
    assert lecture.view("B")["round"]["made_by"].get("B") == made_by


def test_a_plan_with_an_illegal_reply_is_refused(new_class):
    plan = Plan(replies=(Reply(to=Choice(workers=96), play=Choice(workers=999)),))
    with pytest.raises(RefusedError, match="not one of the moves open to B"):
        submit_plan(new_class().id_of("B"), 1, plan)


def test_the_next_round_opens_when_all_have_read_the_result(new_class):
    lecture = new_class()
    lecture.play_round(lever=switch_on("cap"))
    for role in Role:
        assert lecture.group_state().round.number == 1
        leave_result(lecture.id_of(role), 1)
    assert (lecture.group_state().round.number, lecture.group_state().round.levers) == (2, "cap")


def test_the_room_ends_with_its_last_group(new_class):
    lecture = new_class(4, rounds=1)
    lecture.play_round(group=1)
    assert lecture.status() == "playing"
    lecture.play_round(group=2)
    assert lecture.status() == "ended"


def test_editing_the_lesson_leaves_a_room_as_it_was(new_class, lesson):
    lecture = new_class()
    lesson.levers.all().delete()
    lesson.delete()
    lecture.play_round(lever=switch_on("cap"))
    assert lecture.group_state().is_scored


@pytest.mark.parametrize("role", Role)
@pytest.mark.parametrize("seed", range(3))
def test_a_random_solo_game_ends_and_replays_from_its_moves(
    lesson, sent, queued, monkeypatch, role, seed
):
    monkeypatch.setattr(creating.secrets, "randbits", lambda bits: seed)
    room = creating.for_one(Visitor("me"), lesson, role, "You")
    player, pick = room.players.get().pk, random.Random(seed).choice
    while not (view := enter(player))["over"]:
        if view["options"]:
            choice = Choice.parse(pick(view["options"])["choice"])
            submit_move(player, view["round"]["number"], choice)
        else:
            leave_result(player, view["round"]["number"])
    rounds = Round.objects.filter(group__room=room)
    replayed = [
        score_round(room.current_part().games[0].rules, round_state_of(r, r.moves.all()))[0]
        for r in rounds
    ]
    assert replayed == [outcome_of(row) for row in rounds]
    assert len(replayed) == lesson.rounds
    assert view["seats"][role]["total"] == pytest.approx(sum(r.scores[role] for r in replayed))
