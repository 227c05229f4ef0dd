import math

import pytest

from games.accounts.models import Visitor
from games.classroom.models import Seat
from games.classroom.realtime import topics
from games.classroom.services.rooms import controls, parts
from games.classroom.services.students import joining, presence, seating
from server_sim.errors import RefusedError
from server_sim.play.choices import Role
from tests.support.classroom import enter


@pytest.mark.parametrize("students", [1, 2, 3, 4, 8, 31])
def test_any_headcount_gets_seats_and_bots_fill_the_rest(new_class, students):
    room = new_class(students).room
    seats = Seat.objects.filter(group__room=room)
    assert room.groups.count() == math.ceil(students / 3)
    assert seats.filter(player__isnull=False).count() == students
    assert seats.filter(player=None).count() == -students % 3


def test_a_no_show_gets_no_seat_until_coming_back(new_class):
    lecture = new_class(4, start=False)
    absent = lecture.players[0].pk
    lecture.connected.remove(absent)
    lecture.wait(15)
    parts.start(lecture.room.pk)
    assert lecture.room.groups.count() == 1
    assert enter(absent)["group"] == 2


def test_a_latecomer_takes_over_a_bot_in_mid_round(new_class):
    lecture = new_class(1)
    late = lecture.come_late("late")
    assert (late["group"], late["role"], late["seats"]["B"]["name"]) == (1, "B", "late")
    lecture.move("A", 32)
    assert lecture.group_state().on_turn == (Role.B,)


def test_a_latecomer_to_full_groups_starts_a_group_in_the_current_round(new_class):
    lecture = new_class(3)
    lecture.play_round()
    lecture.next_round()
    late = lecture.come_late("late")
    assert (late["group"], late["role"], late["round"]["number"]) == (2, "A", 2)
    assert lecture.group_state(2).round_state.draw == lecture.group_state(1).round_state.draw


def test_coming_back_gives_the_same_seat_and_state(new_class, sent):
    lecture = new_class()
    lecture.play_round()
    lecture.next_round()
    lecture.move("A", 64)
    again = lecture.view("B")
    assert [played["number"] for played in again.pop("history")] == [1]
    assert again.pop("chat") == []
    pushed = sent[topics.of_player(lecture.room.pk, lecture.id_of("B"))][-1]
    assert pushed.pop("follows") == pushed["sequence"] - 1
    assert again | {"options": None} == pushed | {"options": None}


def test_joining_twice_gives_one_player(new_class):
    lecture = new_class(0, start=False)
    assert lecture.join("Otter") == lecture.join("Otter")


@pytest.mark.parametrize(
    ("nickname", "code"), [("STUDENT  0", "taken"), (" \u200b", "nickname"), ("x" * 25, "nickname")]
)
def test_a_bad_nickname_is_refused(new_class, nickname, code):
    with pytest.raises(RefusedError) as raised:
        joining.join(new_class().room.pk, Visitor("new"), nickname)
    assert raised.value.code == code


def test_a_nickname_loses_characters_that_reverse_text(new_class):
    assert new_class().join("Sø\u202eren\x00 🦦").nickname == "Søren 🦦"


def test_an_ended_room_admits_nobody(new_class):
    lecture = new_class()
    controls.end(lecture.room.pk)
    with pytest.raises(RefusedError, match="ended"):
        lecture.join("late")


def test_a_code_is_found_however_it_is_typed(new_class):
    room = new_class().room
    assert joining.room_with_code(f" {room.code[:3].lower()}-{room.code[3:]} ") == room


def test_a_bot_takes_over_from_a_removed_player(new_class):
    lecture = new_class()
    heavy = lecture.id_of("A")
    seating.remove(lecture.room.pk, heavy)
    assert lecture.group_state().moves[Role.A].source == "bot"
    assert enter(heavy) == {"type": "removed"}


def test_a_browser_that_missed_a_message_is_found_out(new_class):
    lecture = new_class()
    light, seen = lecture.id_of("B"), lecture.view("B")["sequence"]
    assert presence.positions_of([light]) == {light: seen}
    lecture.move("A", 8)
    assert presence.positions_of([light]) == {light: seen + 1}


def test_a_snapshot_has_the_mark_that_the_database_has(new_class):
    lecture = new_class(start=False)
    gone, *staying = ids = [player.pk for player in lecture.players]
    steps = [parts.start, lambda room: seating.remove(room, gone), controls.pause, controls.end]
    for step in [lambda _room: None, *steps]:
        step(lecture.room.pk)
        assert {pk: presence.position_in(enter(pk)) for pk in ids} == presence.positions_of(ids)
    assert {type(mark) for mark in presence.positions_of(staying).values()} == {int}
