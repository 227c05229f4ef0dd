import pytest

from games.accounts.models import Visitor
from games.classroom.models import Deadline, Move
from games.classroom.queries import raw_sql
from games.classroom.services.play import deadlines, lockstep
from games.classroom.services.rooms import controls, creating
from games.classroom.services.students import absence, seating
from server_sim.play.choices import Choice, Role
from tests.support.classroom import KEEP, leave_result, submit_move


@pytest.fixture
def lecture(new_class):
    """In round 2, where a move has its usual 30 seconds."""
    lecture = new_class(rounds=8)
    lecture.play_round()
    lecture.next_round()
    deadlines.record_heartbeat()
    return lecture


def seconds_left(lecture, role="A"):
    return lecture.view(role)["seconds_left"][role]


def test_a_labelled_bot_moves_when_time_runs_out(lecture):
    lecture.wait(29)
    assert not lecture.group_state().moves
    lecture.wait(1)
    assert lecture.view("B")["round"]["made_by"] == {"A": "timeout"}
    assert seconds_left(lecture, "B") == 30


def test_a_deadline_closed_twice_moves_once(lecture):
    deadline = Deadline.objects.get(role="A")
    lecture.wait(30)
    deadlines.close([deadline])
    assert Move.objects.filter(source="timeout").count() == 1


def test_a_timer_never_goes_negative(lecture):
    lecture.time.shift(100)
    assert seconds_left(lecture) == 0


def test_a_pause_stops_the_clock(lecture):
    lecture.wait(10)
    controls.pause(lecture.room.pk)
    lecture.wait(60)
    assert seconds_left(lecture) == 20
    controls.resume(lecture.room.pk)
    assert (seconds_left(lecture), lecture.group_state().moves) == (20, {})


def test_the_teacher_can_add_time(lecture):
    controls.add_time(lecture.room.pk)
    assert seconds_left(lecture) == 60


def test_the_time_that_the_server_was_down_is_given_back(lecture):
    lecture.wait(10)
    lecture.time.shift(600)
    absence.release_groups()
    deadlines.close_due_deadlines()
    assert seconds_left(lecture) == pytest.approx(20 + deadlines.TIME_TO_RECONNECT.seconds, abs=1)


def test_a_closed_tab_holds_its_group_for_one_turn_only(lecture):
    lecture.connected.remove(lecture.id_of("A"))
    lecture.wait(30)
    lecture.play_round()
    lecture.next_round()
    lecture.move("LA", KEEP)
    lecture.wait(5)
    assert (lecture.group_state().round.number, lecture.group_state().on_turn) == (3, (Role.B,))


def test_whoever_comes_back_gets_the_whole_time_again(lecture):
    lecture.connected.remove(lecture.id_of("A"))
    lecture.wait(30)
    lecture.play_round()
    lecture.next_round()
    assert seconds_left(lecture) == 30


def test_a_game_ends_even_if_everyone_leaves(new_class):
    lecture = new_class(rounds=2)
    lecture.connected.clear()
    lecture.wait(200)
    assert lecture.status() == "ended"
    assert [move.source for move in Move.objects.all()] == ["timeout"] * 5


def test_a_broken_room_does_not_stop_the_clock_of_another(new_class, caplog):
    broken, sound = new_class(), new_class()
    broken.read_briefings()
    broken.room.parts.update(contents={"version": 1})
    sound.wait(60)
    assert Role.A in sound.group_state().moves
    assert "Could not close deadlines" in caplog.text


def test_someone_who_has_gone_is_not_waited_for_to_the_end_of_a_long_timer(lecture):
    for _more in range(10):
        controls.add_time(lecture.room.pk)
    lecture.connected.remove(lecture.id_of("A"))
    lecture.wait(absence.GONE_AFTER.seconds + 4)
    assert not lecture.group_state().moves
    lecture.wait(1)
    assert lecture.group_state().moves[Role.A].source == "timeout"


def test_a_result_is_not_held_by_someone_who_leaves_while_reading_it(lecture):
    for _more in range(10):
        controls.add_time(lecture.room.pk)
    lecture.play_round()
    controls.add_time(lecture.room.pk)
    for role in ("A", "B"):
        leave_result(lecture.id_of(role), 2)
    lecture.connected.remove(lecture.id_of("LA"))
    lecture.wait(20)
    assert lecture.group_state().round.number == 3


def test_a_room_ends_when_resuming_lets_bots_finish_its_last_round(new_class):
    lecture = new_class(rounds=1)
    lecture.move("A", 32)
    controls.pause(lecture.room.pk)
    seating.remove(lecture.room.pk, lecture.id_of("B"))
    controls.resume(lecture.room.pk)
    assert lecture.status() == "ended"


def test_nobody_counts_as_gone_for_having_been_seen_just_before_an_outage(lecture):
    lecture.wait(10)
    lecture.time.shift(0.5)
    raw_sql.mark_seen(lecture.connected)
    lecture.time.shift(40)
    absence.release_groups()
    assert not any(player.is_away for player in lecture.group_state().players.values())
    assert seconds_left(lecture) > 20


def test_a_game_that_a_crash_left_unended_is_ended(lesson, frozen, sent, queued, monkeypatch):
    room = creating.for_one(Visitor("someone"), lesson, "A", "You")
    with monkeypatch.context() as crash:
        crash.setattr(lockstep, "go_on_if_all_are_ready", lambda _room: 1 / 0)
        for number in range(1, lesson.rounds + 1):
            submit_move(room.players.get().pk, number, Choice(workers=8))
            if number < lesson.rounds:
                leave_result(room.players.get().pk, number)
    absence.release_groups()
    room.refresh_from_db()
    assert room.status == "ended"


@pytest.mark.parametrize("is_lockstep", [False, True])
def test_a_group_with_nobody_present_takes_five_seconds_a_round(new_class, is_lockstep):
    lecture = new_class(6, rounds=5, is_lockstep=is_lockstep)
    lecture.connected -= set(lecture.seating()[1].values())
    lecture.wait(31)
    assert lecture.group_state(2).is_scored
    for number in range(2, 6):
        lecture.play_round()
        lecture.next_round()
        lecture.wait(5)
        assert (lecture.group_state(2).round.number, lecture.group_state(2).is_scored) == (
            number,
            True,
        )


def test_a_class_that_has_lost_its_network_is_not_hurried(new_class):
    lecture = new_class(6, rounds=5)
    lecture.connected.clear()
    lecture.wait(31)
    assert [state.is_scored for state in lecture.states()] == [False, False]
    while not lecture.group_state().is_scored:
        lecture.wait(1)
    lecture.wait(19)
    assert [state.round.number for state in lecture.states()] == [1, 1]
