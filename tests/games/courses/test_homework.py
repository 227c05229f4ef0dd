from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from django.utils import timezone

from games.accounts.models import Visitor
from games.catalog.models import Sequence
from games.classroom.live.tick_loop import ActionRequest, TickLoop
from games.classroom.models import Move, Room
from games.classroom.services.rooms import controls
from games.courses.models import Game
from games.courses.queries.terms import Terms
from games.courses.services import assignments, homework
from games.experiments import runs
from games.history import cleanup
from server_sim import story
from server_sim.errors import InputError, RefusedError
from server_sim.live.actions import LiveAction
from tests.support.courses import QUIZ, RIGHT, WRONG, asking, playing

DAY = timedelta(days=1)


def why_not(assignment, student):
    with pytest.raises(RefusedError) as refused:
        homework.start(assignment, student)
    return refused.value.code


def test_each_student_plays_alone_and_nobody_has_to_press_start(term):
    assignment = term.assign(playing(roles=("A", "B")))
    for student in (term.ada, term.bo):
        term.do(assignment, student)
    assert [term.grades(each) for each in (term.ada, term.bo, term.cy)] == [
        [("done", 5)],
        [("done", 5)],
        [("open", None)],
    ]
    played = Move.objects.filter(player__in=term.bo.players(), source=Move.Source.PLAYER)
    assert set(played.values_list("role", flat=True)) == {"A", "B"}


def test_a_game_goes_on_where_it_was_left_weeks_ago(term):
    assignment = term.assign(playing(), due_at=None)
    game = term.open_game(assignment, term.ada)
    game.move("A", 4)
    term.time.shift(200 * DAY)
    cleanup.delete_expired()
    again = term.open_game(assignment, term.ada)
    assert (again.room, again.group_state().round.number) == (game.room, 1)
    assert term.grades(term.ada) == [("started", None)]
    again.wait(1)
    again.play_out(Random(1))
    assert term.grades(term.ada) == [("done", 5)]


def test_the_story_and_a_sequence_become_tasks(term):
    sequence = Sequence.objects.first()
    tasks = term.assign({"story": True}, {"sequence": sequence.slug}).plan.tasks
    assert [each.chapter for each in tasks if each.chapter] == list(story.TITLES)
    slugs = [step["lessons"][0] for step in sequence.spec()["steps"] if step["lessons"]]
    assert [each.game.lessons[0].slug for each in tasks if each.game] == slugs


def test_it_cannot_be_started_before_it_opens_or_after_it_closes(term):
    now = timezone.now()
    assignment = term.assign(opens_at=now + DAY, due_at=now + 2 * DAY, accepts_late_work=False)
    assert why_not(assignment, term.ada) == "too_early"
    term.time.shift(2 * DAY + timedelta(seconds=1))
    assert why_not(assignment, term.ada) == "late"
    assert term.grades(term.ada) == [("missing", 0)]


def test_a_game_that_ends_after_the_homework_has_closed_earns_nothing(term):
    game = term.open_game(term.assign(playing(), accepts_late_work=False), term.ada)
    term.time.shift(2 * DAY)
    game.wait(1)
    game.play_out(Random(1))
    assert term.grades(term.ada) == [("missing", 0)]


def test_late_work_loses_its_share_unless_there_is_an_extension(term):
    assignment = term.assign(late_penalty=30)
    term.time.shift(2 * DAY)
    for student in (term.ada, term.bo):
        term.do(assignment, student)
    term.adjust(assignment, term.bo, due_at=timezone.now() + DAY)
    assert (term.grades(term.ada), term.grades(term.bo)) == ([("late", 7)], [("done", 10)])


def test_the_best_attempt_counts_and_the_teacher_can_give_one_more(term):
    assignment = term.assign(attempts_allowed=2)
    term.do(assignment, term.ada, RIGHT, WRONG)
    term.do(assignment, term.ada, WRONG, WRONG)
    assert (term.grades(term.ada), why_not(assignment, term.ada)) == (
        [("done", 7.5)],
        "no_attempts",
    )
    term.adjust(assignment, term.ada, extra_attempts=1)
    term.do(assignment, term.ada)
    assert term.grades(term.ada) == [("done", 10)]


def test_a_second_tap_changes_no_answer_and_skips_no_task(term):
    assignment = term.assign(asking(QUIZ), playing())
    homework.start(assignment, term.ada)
    for choice in (WRONG, RIGHT):
        homework.answer(assignment, term.ada, 0, 0, choice, "")
    homework.finish_chapter(assignment, term.ada, 1)
    attempt = homework.start(assignment, term.ada)
    assert (attempt.number, attempt.tasks_done, attempt.right_answers) == (1, 1, 0)


@pytest.mark.parametrize("settings", [{"attempts_allowed": 2}, {"holds_answers": True}])
def test_quiz_answers_are_held_back_while_they_could_still_change_a_grade(term, settings):
    assignment = term.assign(**settings)
    term.do(assignment, term.ada)
    assert not Terms.of(assignment, term.ada).shows_answers
    term.time.shift(2 * DAY)
    assert Terms.of(assignment, term.ada).shows_answers


def test_times_are_read_on_the_courses_clocks_in_winter_and_in_summer(term):
    assignment = term.assign(opens_at="2030-03-30T12:00", due_at="2030-03-31T12:00")
    assert assignment.opens_at == datetime(2030, 3, 30, 11, tzinfo=UTC)
    assert assignment.due_at == datetime(2030, 3, 31, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"due_at": "2030-03-31T02:30"}, "due_at: the clocks skip this time"),
        ({"due_at": "2030-10-27T02:30"}, "due_at: the clocks show this time twice"),
        ({"due_at": "2029-01-01T12:00"}, "due_at: must be after it opens"),
        ({"due_at": None, "holds_answers": True}, "needs a time when it is due"),
        ({"steps": [{"sequence": "45-minutes", "rounds": 2}]}, "only for a lesson"),
        ({"steps": [playing(roles=["LA"])]}, r"steps\[0\]: This lesson has no seat for LA"),
        ({"steps": [asking(QUIZ | {"right": 3})]}, "no such right answer"),
    ],
)
def test_bad_homework_is_refused_with_its_cause(term, settings, message):
    with pytest.raises(InputError, match=message):
        term.assign(**settings)


def test_the_steps_are_fixed_once_a_student_has_started(term):
    assignment = term.assign()
    homework.start(assignment, term.ada)
    spec = assignments.AssignmentSpec.parse({"title": "New", "steps": [asking(QUIZ)]})
    with pytest.raises(InputError, match="students have started"):
        assignments.save(assignment, spec, term.teacher)


def test_a_recorded_classmate_replies_as_they_did_and_is_labelled_without_a_name(term):
    earlier = term.open_game(term.assign(playing("escalation", ["B"])), term.bo)
    odd = 1  # No bot would start so few.
    earlier.move("B", odd)
    earlier.next_round()
    earlier.move("B", odd)
    game = term.open_game(term.assign(playing("escalation")), term.ada, with_classmates=True)
    game.play_out(Random(1))
    replies = Move.objects.filter(round__group__room=game.room, role="B")
    assert [each.workers for each in replies] == [odd, odd]
    view = game.view("A")
    assert view["seats"]["B"]["is_recorded"]
    assert "Berg" not in str(view)


def test_nobody_meets_a_recording_of_themselves_or_from_another_course(term, new_term):
    other = new_term()
    other.do(other.assign(playing(roles=["B"])), other.bo)
    term.do(term.assign(playing(roles=["B"])), term.ada)
    game = term.open_game(term.assign(playing()), term.ada, with_classmates=True)
    assert game.group_state().seats["B"].recording is None


def test_one_debrief_has_every_students_first_attempt(term, work):
    assignment = term.assign(playing(), attempts_allowed=2)
    for student in (term.ada, term.ada, term.bo):
        term.do(assignment, student)
    run = assignments.debrief_run(assignment.pk)
    work()
    run.refresh_from_db()
    [(_treatments, debriefs)] = runs.result_of(run).lessons.values()
    assert len(debriefs.treatments[0].by_group) == 2
    assert assignments.debrief_run(assignment.pk) == run


def test_a_game_in_real_time_is_played_again_if_the_student_did_nothing(term):
    assignment = term.assign(playing("live-server", ["LA"], rounds=None))
    idle = term.open_game(assignment, term.ada)
    controls.end(idle.room.pk)
    assert term.grades(term.ada) == [("started", None)]
    game = term.open_game(assignment, term.ada)
    controls.resume(game.room.pk)
    part = game.room.current_part()
    action = LiveAction(kind="switch_on", target=part.games[0].rules.switches[0].key)
    assert TickLoop().apply_actions([ActionRequest(part.pk, game.id_of("LA"), action)]) == [None]
    controls.end(game.room.pk)
    assert term.grades(term.ada) == [("done", 5)]


def test_held_answers_wait_for_the_last_extension(term):
    assignment = term.assign(holds_answers=True)
    term.do(assignment, term.ada)
    term.adjust(assignment, term.bo, due_at=timezone.now() + 3 * DAY)
    term.time.shift(2 * DAY)
    assert not Terms.of(assignment, term.ada).shows_answers


def test_only_the_owner_deletes_homework_that_has_been_started(term):
    term.do(assignment := term.assign(playing()), term.ada)
    with pytest.raises(RefusedError, match="only the course’s owner"):
        assignments.delete(assignment, Visitor("a co-teacher", term.teacher.user_id + 1))
    assignments.delete(assignment, term.teacher)
    assert (Room.objects.count(), Game.objects.count()) == (0, 0)
