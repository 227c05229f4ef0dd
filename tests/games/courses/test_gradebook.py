from datetime import timedelta
from io import BytesIO
from random import Random

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games.classroom.services.questions import answering, asking
from games.classroom.services.rooms import controls, parts
from games.courses.exports import files
from games.courses.queries.gradebook import gradebook
from games.courses.roster_files import read_roster
from server_sim.lessons.questions import WrittenQuestion
from tests.support.courses import QUIZ, RIGHT, WRONG, playing
from tests.support.exports import rows_in


@pytest.fixture
def marked(term):
    """Ada has 10 and 7.5, Bo is excused from the second, and Cy has done nothing."""
    first, second = term.assign(title="=One"), term.assign(title="Two (2)")
    term.do(first, term.ada)
    term.do(second, term.ada, RIGHT, WRONG)
    term.do(first, term.bo, WRONG, WRONG)
    term.adjust(second, term.bo, is_excused=True)
    term.time.shift(timedelta(days=2))
    return term


def totals(term):
    return [tuple(term.row(each)[2:]) for each in (term.ada, term.bo, term.cy)]


def test_an_excused_activity_is_left_out_of_the_total_and_a_missing_one_is_not(marked):
    assert totals(marked) == [(17.5, 20), (5, 10), (0, 20)]


def test_an_override_replaces_the_points_until_it_is_undone(marked):
    first = marked.course.activities.first()
    marked.adjust(first, marked.ada, points=0)
    assert marked.row(marked.ada).points == 7.5
    marked.adjust(first, marked.ada)
    assert marked.row(marked.ada).points == 17.5


def test_the_lowest_are_dropped_but_never_a_students_last(marked):
    marked.course.drop_lowest = 1
    marked.course.save()
    assert totals(marked) == [(10, 10), (5, 10), (0, 10)]


def test_in_class_a_student_must_move_themselves_to_have_taken_part(term):
    lecture = term.hold_class(term.ada, term.bo, slugs=["no-punishment"])
    assert term.grades(term.cy) == [("open", None)]
    active = lecture.group_state().players["A"].attendance.student
    lecture.move("A", 4)
    lecture.wait(32)
    parts.end_lesson(lecture.room.pk)
    idle = term.bo if active == term.ada else term.ada
    assert [term.grades(each) for each in (active, idle, term.cy)] == [
        [("done", 5)],
        [("missing", 0)],
        [("missing", 0)],
    ]


def test_a_quiz_in_class_counts_only_once_it_is_closed(term):
    lecture = term.hold_class(term.ada)
    lecture.play_out(Random(1))
    asking.ask_now(lecture.room.pk, WrittenQuestion.parse(QUIZ))
    answering.answer(lecture.players[0], 1, 0, RIGHT, "")
    assert term.row(term.ada)[2:] == (5, 5)
    asking.show_answers(lecture.room.pk)
    assert term.row(term.ada)[2:] == (10, 10)


def test_a_class_with_only_questions_counts_once_its_room_is_closed(term):
    lecture = term.hold_class(term.ada, start=False)
    asking.ask_now(lecture.room.pk, WrittenQuestion.parse(QUIZ))
    answering.answer(lecture.players[0], 1, 0, RIGHT, "")
    controls.end(lecture.room.pk)
    assert (term.grades(term.ada), term.grades(term.bo)) == ([("done", 10)], [("missing", 0)])


def test_a_planned_quiz_is_in_the_most_for_a_class_unless_it_is_skipped(term):
    lecture = term.hold_class(term.ada, start=False, asks_lessons_questions=True)
    assert gradebook(term.course).columns[0].out_of == 10
    parts.start(lecture.room.pk)
    lecture.play_out(Random(1))
    assert term.row(term.ada)[2:] == (5, 5)


@pytest.mark.parametrize(("settings", "expected"), [({}, 1), ({"game_points": 4}, 2)])
def test_points_in_a_game_are_graded_only_when_the_teacher_asks(term, settings, expected):
    assignment = term.assign(playing(rounds=1), **settings)
    for student, workers in ((term.ada, 1), (term.bo, 2)):
        game = term.open_game(assignment, student)
        game.move("A", workers)
        game.play_out(Random(1))
    points = [term.row(each).points for each in (term.ada, term.bo)]
    assert (len(set(points)), max(points)) == (expected, 5 + settings.get("game_points", 0))


def test_it_takes_as_many_queries_for_many_students_as_for_few(marked):
    def queries():
        with CaptureQueriesContext(connection) as made:
            gradebook(marked.course)
        return len(made)

    before = queries()
    marked.do(marked.assign(), *marked.import_roster("Di Moe").added)
    assert queries() == before


def test_canvas_gets_its_own_columns_and_its_mark_for_excused(marked):
    content = files.of_course(marked.course, "canvas.csv")
    assert [list(row.values()) for row in rows_in(content)] == [
        ["Points Possible", "", "", "", "", "10", "10"],
        ["Ada Lovelace", "", "s1", "ada@example.org", "", "10", "7.5"],
        ["Bo Berg", "", "s2", "bo@example.org", "", "5", "EX"],
        ["Cy Young", "", "s3", "cy@example.org", "", "0", "0"],
    ]
    assert list(rows_in(content)[0])[-3:] == ["Section", "'=One", "Two [2]"]


def test_moodle_gets_an_empty_grade_for_excused_and_the_ids_that_it_exported(marked):
    content = files.of_course(marked.course, "moodle.csv")
    assert [row["Two [2]"] for row in rows_in(content)] == ["7.5", "", "0"]
    assert [entry.student_id for _row, entry in read_roster(content)] == ["s1", "s2", "s3"]


def test_the_workbook_has_points_participation_and_quiz_scores_and_no_formula(marked):
    book = openpyxl.load_workbook(BytesIO(files.of_course(marked.course, "gradebook.xlsx")))
    bo = {
        name: [c.value for c in book[name][3]][4:] for name in ("points", "participation", "quiz")
    }
    assert bo == {
        "points": [5, "excused", 5, 10, 50],
        "participation": ["done", "excused", 5, 10, 50],
        "quiz": [0, None, 5, 10, 50],
    }
    assert (book["points"]["E1"].value, book["points"]["E1"].data_type) == ("=One", "s")
