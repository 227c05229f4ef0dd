"""A student who changes device, is removed or joins twice stays one student."""

from random import Random

import pytest

from frontend.presenters import debriefing
from games.accounts.models import Visitor
from games.classroom.models import Player
from games.classroom.services import debriefs
from games.classroom.services.play import chat
from games.classroom.services.rooms import controls, parts
from games.classroom.services.students import joining, merging, seating
from server_sim.errors import RefusedError
from tests.support.classroom import enter
from tests.support.exports import exported, rows_in

LAPTOP = Visitor("laptop")


def seat_of(player_id):
    page = enter(player_id)
    return page["group"], page["role"], page["seats"][page["role"]]["total"]


def leaderboard(lecture):
    found = debriefs.result_of(lecture.room.current_part().debrief)
    return sorted(student.id for student in found.treatments[0].students)


@pytest.fixture
def lecture(new_class):
    """Four students, so that a second group has bots' seats to stray into."""
    lecture = new_class(4, has_chat=True)
    lecture.play_round()
    lecture.next_round()
    return lecture


@pytest.fixture
def light(lecture):
    return lecture.group_state().players["B"]


def test_the_personal_code_moves_the_seat_to_another_browser(lecture, light):
    before = seat_of(light.pk)
    typed = f" {light.personal_code[:3]}-{light.personal_code[3:]} ".lower()
    assert joining.rejoin(lecture.room.pk, LAPTOP, typed) == light
    assert joining.player_in(lecture.room, LAPTOP) == light
    assert joining.player_in(lecture.room, Visitor(light.visitor)) is None
    assert seat_of(light.pk) == before


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_nickname_alone_takes_no_seat(lecture, light, is_removed):
    if is_removed:
        seating.remove(lecture.room.pk, light.pk)
    with pytest.raises(RefusedError, match="already has that nickname"):
        joining.join(lecture.room.pk, LAPTOP, light.nickname.upper())
    Player.objects.filter(pk=light.pk).update(personal_code="")
    for guess in (light.nickname, "", " - ", "BBBBBB"):
        with pytest.raises(RefusedError, match="Nobody in this room"):
            joining.rejoin(lecture.room.pk, LAPTOP, guess)


@pytest.mark.parametrize("way", ["same browser", "personal code"])
def test_a_removed_student_comes_back_as_the_same_player(lecture, light, work, way):
    before = seat_of(light.pk)
    seating.remove(lecture.room.pk, light.pk)
    if way == "same browser":
        back = joining.join(lecture.room.pk, Visitor(light.visitor), light.nickname)
    else:
        back = joining.rejoin(lecture.room.pk, LAPTOP, light.personal_code)
    assert (back, seat_of(back.pk)) == (light, before)

    lecture.play_out(Random(0))
    work()
    assert leaderboard(lecture) == [each.pk for each in lecture.players]
    assert len(rows_in(exported(lecture.room, "participation.csv"))) == 4
    assert len(debriefing.for_student(back)["summaries"]) == 1


def test_a_lock_keeps_the_removed_out_and_lets_the_others_change_device(lecture, light):
    heavy = lecture.group_state().players["A"]
    seating.remove(lecture.room.pk, light.pk)
    controls.configure(lecture.room.pk, controls.Settings(is_locked=True))
    with pytest.raises(RefusedError, match="closed this room"):
        joining.rejoin(lecture.room.pk, LAPTOP, light.personal_code)
    assert joining.rejoin(lecture.room.pk, LAPTOP, heavy.personal_code) == heavy


def test_a_removed_students_seat_is_not_kept_in_the_next_lesson(new_class):
    lecture = new_class(4)
    seating.remove(lecture.room.pk, lecture.id_of("B"))
    parts.rotate_roles(lecture.room.pk)
    assert not any(seat.kept_for_id for t in lecture.states() for seat in t.seats.values())


def test_handing_a_seat_over_ends_the_old_code_and_browser(lecture, light):
    code = joining.hand_over(lecture.room.pk, light.pk)
    assert joining.player_in(lecture.room, Visitor(light.visitor)) is None
    with pytest.raises(RefusedError):
        joining.rejoin(lecture.room.pk, LAPTOP, light.personal_code)
    assert joining.rejoin(lecture.room.pk, LAPTOP, code) == light


def test_a_code_typed_on_a_classmates_phone_does_not_replace_the_classmate(lecture, light):
    heavy = lecture.group_state().players["A"]
    with pytest.raises(RefusedError, match=f"already in the room as “{heavy.nickname}”"):
        joining.rejoin(lecture.room.pk, Visitor(heavy.visitor), light.personal_code)


@pytest.mark.parametrize("is_removed", [False, True])
def test_merging_gives_the_new_device_the_first_seat(lecture, light, is_removed):
    before = seat_of(light.pk)
    if is_removed:
        seating.remove(lecture.room.pk, light.pk)
    again = joining.join(lecture.room.pk, LAPTOP, "again")
    assert enter(again.pk)["group"] == 2
    chat.send_message(again.pk, "it is me")
    merging.merge(lecture.room.pk, again.pk, light.pk)

    merged = joining.player_in(lecture.room, LAPTOP)
    assert (merged, merged.nickname, merged.messages.count()) == (light, light.nickname, 1)
    assert seat_of(light.pk) == before
    assert [len(seats) for seats in lecture.seating()] == [3, 1]


def test_merging_after_the_lesson_lists_the_student_once_with_each_round_once(new_class, work):
    lecture = new_class(4, slugs=["no-punishment"], rounds=3)
    lecture.play_round(1, 1)
    light = lecture.group_state().players["B"]
    lecture.connected.remove(light.pk)
    lecture.come_late("again")
    again = Player.objects.get(nickname="again")
    for _round in range(3):
        for group in (1, 2, 3):
            state = lecture.group_state(group)
            for role in ("A", "B"):
                if role in lecture.group_state(group).on_turn and state.players.get(role) != light:
                    lecture.move(role, 1, group)
        controls.CONTROLS["close-round"](lecture.room.pk)
        if lecture.status() == "playing":
            controls.CONTROLS["next-round"](lecture.room.pk)
    assert lecture.status() == "ended"
    work()
    assert len(leaderboard(lecture)) == 5

    merging.merge(lecture.room.pk, light.pk, again.pk)
    work()
    assert leaderboard(lecture) == [each.pk for each in lecture.players]
    [row] = [
        each
        for each in rows_in(exported(lecture.room, "participation.csv"))
        if each["nickname"] == light.nickname
    ]
    # Both entries moved in round 1. In rounds 2 and 3 only the second did.
    assert (row["rounds"], row["moves_made"], row["moves_missed"]) == ("4", "4", "0")


def test_a_room_admits_latecomers_after_its_lesson_until_it_is_closed(new_class):
    lecture = new_class()
    lecture.play_out(Random(0))
    assert lecture.come_late("late")["type"] == "lobby"
    parts.regroup(lecture.room.pk)
    assert sum(map(len, lecture.seating())) == 4
    parts.end_lesson(lecture.room.pk)
    controls.end(lecture.room.pk)
    with pytest.raises(RefusedError, match="has ended"):
        lecture.join("too late")
    assert joining.rejoin(lecture.room.pk, LAPTOP, lecture.players[0].personal_code)


def test_a_latecomer_does_not_get_a_removed_students_seat(new_class):
    lecture = new_class(3)
    lecture.play_round()
    light = lecture.group_state().players["B"]
    before = seat_of(light.pk)
    seating.remove(lecture.room.pk, light.pk)
    assert lecture.come_late("late")["group"] == 2
    joining.rejoin(lecture.room.pk, LAPTOP, light.personal_code)
    assert seat_of(light.pk) == before


@pytest.mark.parametrize(
    ("nickname", "student_id", "is_the_same"),
    [("Bo", "s222", False), ("Bo", "", False), ("Bo", "S111", True), ("ALMA", "", True)],
)
def test_another_student_on_a_removed_students_computer_is_a_new_player(
    new_class, nickname, student_id, is_the_same
):
    room = new_class(asks_student_id=True).room
    first = joining.join(room.pk, LAPTOP, "Alma", "s111")
    seating.remove(room.pk, first.pk)
    second = joining.join(room.pk, LAPTOP, nickname, student_id)
    assert (second == first, second.personal_code == first.personal_code) == (is_the_same,) * 2
    assert Player.objects.get(pk=first.pk).student_id.lower() == "s111"


def test_merging_does_not_move_a_student_into_a_group_that_has_finished(new_class):
    lecture = new_class(4, move_seconds=120)
    alone = lecture.id_of("A", 2)
    lecture.move("A", 32, 2)
    lecture.connected.remove(alone)
    lecture.wait(50)
    assert lecture.group_state(2).is_over
    lecture.come_late("again")
    merging.merge(lecture.room.pk, alone, Player.objects.get(nickname="again").pk)
    assert (enter(alone)["group"], enter(alone)["over"]) == (3, False)


def test_a_merged_students_summary_says_which_rounds_it_leaves_out(new_class, work):
    lecture = new_class(3, rounds=4)
    lecture.play_round()
    lecture.next_round()
    light = lecture.id_of("B")
    seating.remove(lecture.room.pk, light)
    lecture.come_late("again")
    lecture.play_out(Random(1))
    merging.merge(lecture.room.pk, light, Player.objects.get(nickname="again").pk)
    work()
    [summary] = debriefing.for_student(Player.objects.get(pk=light))["summaries"]
    assert summary["sentences"][0].startswith("As A")
    assert summary["sentences"][-1].endswith("1 round that you played in another role.")


def test_merging_days_later_does_not_open_the_room_again(new_class):
    lecture = new_class()
    lecture.play_out(Random(0))
    lecture.time.shift(5 * 86400)
    merging.merge(lecture.room.pk, lecture.players[0].pk, lecture.players[1].pk)
    with pytest.raises(RefusedError, match="has ended"):
        lecture.join("stranger")
