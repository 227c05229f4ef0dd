"""One lesson after another."""

from random import Random

import pytest

from games.catalog.models import Sequence
from games.catalog.sequences import Arrangement
from games.classroom.models import Room
from games.classroom.realtime import topics
from games.classroom.services import debriefs
from games.classroom.services.rooms import controls, parts
from games.classroom.services.students import joining, presence
from games.experiments.models import Run
from games.history import services
from server_sim.errors import RefusedError
from server_sim.play.draws import draw_game
from tests.support.classroom import enter
from tests.support.exports import exported, rows_in
from tests.support.lessons import LESSONS


@pytest.fixture
def course(new_class):
    return new_class(6, sequence=Sequence.objects.get(slug="45-minutes"), move_seconds=None)


def go_on(lecture):
    parts.end_lesson(lecture.room.pk)
    parts.next_lesson(lecture.room.pk)


def test_a_sequence_goes_on_without_anyone_joining_again(course, sent):
    pairs, someone = course.seating(), course.players[0].pk
    course.play_out(Random(0))
    assert course.status() == "between"
    before = enter(someone)
    parts.next_lesson(course.room.pk)
    assert course.seating() == [{"A": pair["B"], "B": pair["A"]} for pair in pairs]
    pushed = sent[topics.of_player(course.room.pk, someone)][-1]
    assert (pushed["part"], pushed["over"]) == (2, False)
    assert pushed["sequence"] > before["sequence"]
    assert presence.positions_of([someone]) == {someone: pushed["sequence"]}

    go_on(course)
    assert [set(group) for group in course.seating()] == [{"A", "B", "LA"}] * 2
    assert course.group_state().room.move_seconds == LESSONS["bigger-server"].move_seconds
    go_on(course)
    parts.end_lesson(course.room.pk)
    assert course.status() == "ended"


def test_a_double_tap_skips_no_lesson(course):
    go_on(course)
    with pytest.raises(RefusedError, match="moved on"):
        parts.next_lesson(course.room.pk)
    assert course.group_state().part.number == 2


def test_a_phone_that_slept_through_the_start_gets_its_own_group_back(course):
    pairs = course.seating()
    sleepers = [pairs[0]["A"], pairs[2]["B"]]
    parts.end_lesson(course.room.pk)
    course.connected -= set(sleepers)
    course.wait(13)
    parts.next_lesson(course.room.pk)
    assert [len(group) for group in course.seating()] == [1, 2, 1]
    for sleeper in reversed(sleepers):
        enter(sleeper)
    assert course.seating() == [{"A": pair["B"], "B": pair["A"]} for pair in pairs]


def test_someone_who_joins_between_lessons_waits_for_the_next(course):
    parts.end_lesson(course.room.pk)
    assert course.come_late("Late")["type"] == "lobby"
    parts.next_lesson(course.room.pk)
    assert sum(map(len, course.seating())) == 7


@pytest.mark.parametrize("again", [parts.regroup, parts.rotate_roles])
def test_new_seats_start_the_lesson_again_and_keep_what_was_played(new_class, again):
    lecture = new_class(30, slugs=["escalation"])
    before = lecture.seating()
    lecture.play_round(4, 4)
    again(lecture.room.pk)
    assert lecture.seating() != before
    assert {state.round.number for state in lecture.states()} == {1}
    lecture.play_round(2, 2)
    rows = rows_in(exported(lecture.room, "moves.csv"))
    assert [(row["part"], row["workers"]) for row in rows] == [("1", "4")] * 2 + [("2", "2")] * 2


def test_another_lesson_goes_before_those_that_are_planned(course):
    parts.end_lesson(course.room.pk)
    parts.play_next(course.room.pk, [LESSONS["memory"]], Arrangement())
    assert [part.name for part in course.room.parts.all()][:3] == [
        "No punishment",
        "Memory",
        "The shutdown",
    ]


def test_an_ended_room_plays_on_only_once_its_link_is_withdrawn(new_class):
    lecture = new_class()
    controls.end(lecture.room.pk)
    lecture.room.set_shared(True)
    with pytest.raises(RefusedError, match="Withdraw"):
        parts.play_next(lecture.room.pk, [LESSONS["memory"]], Arrangement())
    lecture.room.set_shared(False)
    parts.play_next(lecture.room.pk, [LESSONS["memory"]], Arrangement())
    assert lecture.status() == "playing"


def test_treatments_are_played_and_debriefed_apart(new_class, work):
    lecture = new_class(10, slugs=["escalation", "memory"], rounds=1)
    assert sorted(map(len, lecture.seating())) == [2, 2, 3, 3]
    lecture.play_out(Random(0))
    work()
    found = debriefs.result_of(lecture.room.current_part().debrief)
    assert [len(each.students) for each in found.treatments] == [4, 6]
    rows = rows_in(exported(lecture.room, "moves.csv"))
    assert {(row["treatment"], row["lesson"]) for row in rows} == {
        ("1", "Escalation"),
        ("2", "Memory"),
    }


def test_a_debrief_is_made_again_only_after_more_play_and_goes_with_its_room(new_class):
    lecture = new_class()
    part = lecture.group_state().part.pk
    first = debriefs.debrief_run(part).uid
    assert debriefs.debrief_run(part).uid == first
    lecture.play_round()
    controls.end(lecture.room.pk)
    assert Run.objects.get().uid != first
    lecture.room.refresh_from_db()
    services.delete(lecture.room)
    assert not Run.objects.exists()


def test_an_old_link_does_not_admit_to_a_class_that_was_left_open(course):
    parts.end_lesson(course.room.pk)
    course.time.shift(joining.ABANDONED_AFTER.total_seconds() + 1)
    with pytest.raises(RefusedError, match="has ended"):
        course.join("Next week")


def test_a_locked_room_admits_only_those_who_are_in(course):
    controls.configure(course.room.pk, controls.Settings(is_locked=True))
    with pytest.raises(RefusedError, match="closed this room"):
        course.join("Late")
    assert course.join("student 0") == course.players[0]


def test_someone_who_came_back_to_another_group_is_seated_once_in_the_next_lesson(new_class):
    lecture = new_class(4, slugs=["escalation"], rounds=1)
    sleeper = lecture.seating()[0]["A"]
    lecture.connected.remove(sleeper)
    lecture.wait(13)
    parts.rotate_roles(lecture.room.pk)
    lecture.play_round(4, 4)
    enter(sleeper)
    parts.rotate_roles(lecture.room.pk)
    assert sorted(pk for group in lecture.seating() for pk in group.values()) == [
        p.pk for p in lecture.players
    ]


def test_no_lesson_of_a_sequence_opens_with_a_dry_run_and_a_step_opens_the_chat(new_class):
    sequence = Sequence.objects.get(slug="45-minutes")
    for _room in range(10):
        room = new_class(0, sequence=sequence, start=False).room
        for part in room.parts.all():
            draws = draw_game(part.games[0].rules.changed(rounds=6), part.seed_in(room))
            assert any(draw.need for draw in draws[:3])
    room = new_class(2, sequence=sequence).room
    parts.end_lesson(room.pk)
    assert not Room.objects.get(pk=room.pk).has_chat
    parts.next_lesson(room.pk)
    assert Room.objects.get(pk=room.pk).has_chat
