"""Lockstep, closing a round, and timers that are longer or off."""

from random import Random

import pytest

from games.classroom.models import Move, Player
from games.classroom.services.play import lockstep
from games.classroom.services.rooms import controls
from games.classroom.services.students import seating


def rounds_of(lecture):
    return [(state.round.number, state.is_scored) for state in lecture.states()]


def test_in_lockstep_no_group_starts_a_round_before_all_have_played_the_last(new_class):
    lecture = new_class(6, is_lockstep=True)
    lecture.play_round()
    lecture.next_round()
    lecture.wait(45)
    assert rounds_of(lecture) == [(1, True), (1, False)]
    assert lecture.view("A")["waits_for_the_class"]
    lecture.play_round(group=2)
    assert rounds_of(lecture) == [(2, False), (1, True)]
    lecture.play_out(Random(0))
    assert rounds_of(lecture) == [(3, True)] * 2


@pytest.mark.parametrize("has_timer", [True, False])
def test_a_group_that_has_gone_holds_no_class_in_lockstep(new_class, has_timer):
    lecture = new_class(4, slugs=["escalation"], rounds=2, is_lockstep=True, has_timer=has_timer)
    lecture.connected -= set(lecture.seating()[1].values())
    lecture.play_round(2, 2)
    lecture.next_round()
    lecture.wait(40)
    assert rounds_of(lecture)[0] == (2, False)


def test_closing_the_round_moves_for_the_undecided_and_then_goes_on(new_class):
    lecture = new_class(6)
    lecture.play_round()
    lecture.move("A", 64, group=2)
    lockstep.close_round(lecture.room.pk)
    assert rounds_of(lecture) == [(1, True)] * 2
    assert set(Move.objects.filter(source="timeout").values_list("role", flat=True)) == {"B", "LA"}
    assert not Player.objects.filter(missed_turns__gt=0).exists()
    lockstep.close_round(lecture.room.pk)
    assert rounds_of(lecture) == [(1, True)] * 2
    lockstep.next_round(lecture.room.pk)
    assert rounds_of(lecture) == [(2, False)] * 2


def test_timers_can_be_switched_off_and_on_in_mid_round(new_class):
    lecture = new_class()
    controls.configure(lecture.room.pk, controls.Settings(has_timer=False))
    lecture.time.shift(3600)
    lecture.wait(1)
    assert (lecture.view("A")["seconds_left"], lecture.group_state().moves) == ({}, {})
    controls.configure(lecture.room.pk, controls.Settings(move_seconds=100))
    assert lecture.view("A")["seconds_left"]["A"] == 200


def test_one_student_can_have_longer_or_no_limit(new_class):
    lecture = new_class()
    heavy = lecture.id_of("A")
    lecture.wait(10)
    seating.set_double_time(heavy, True)
    assert lecture.view("A")["seconds_left"] == {"A": 100, "LA": 110}
    seating.set_double_time(heavy, False)
    assert lecture.view("A")["seconds_left"]["A"] == 50
    seating.change(lecture.room.pk, heavy, time_factor=Player.Time.UNLIMITED)
    seating.set_double_time(heavy, False)
    assert "A" not in lecture.view("A")["seconds_left"]
    lecture.play_round()
    assert lecture.view("A")["seconds_left"] == {}


def test_more_time_on_a_result_is_given_once(new_class):
    lecture = new_class()
    lecture.play_round()
    for seat, is_wanted in (("A", True), ("B", True), ("A", False)):
        seating.set_double_time(lecture.id_of(seat), is_wanted)
        assert lecture.view("A")["seconds_left"] == {"result": 80}


def test_with_timers_off_someone_who_missed_a_turn_and_left_is_not_waited_for(new_class):
    lecture = new_class()
    Player.objects.update(missed_turns=1)
    controls.configure(lecture.room.pk, controls.Settings(has_timer=False))
    lecture.connected.remove(lecture.id_of("A"))
    lecture.wait(31)
    assert lecture.group_state().moves["A"].source == "timeout"
