import json
from datetime import date, timedelta
from io import BytesIO
from random import Random

import openpyxl
import pytest
from django.apps import apps
from django.core import serializers

from games.classroom.models import Move, Room
from games.classroom.services.play import chat
from games.classroom.services.questions.answering import answer
from games.classroom.services.questions.asking import ask_now
from games.classroom.services.rooms import controls
from games.courses import example
from games.courses.exports import files
from games.courses.models import Course, Student
from games.courses.queries.gradebook import gradebook
from games.courses.services import attending, copying, courses, privacy, roster
from games.history import import_export
from server_sim.errors import InputError, RefusedError
from server_sim.lessons.questions import WrittenQuestion
from tests.support.courses import CONSENT, QUIZ, REFLECTION, WRONG, asking, playing

ADAS_WORDS = ("Lovelace", "Ada", "ada@", "Own reason", "Own chat")


@pytest.fixture
def taught(term):
    """Ada agrees to research, Bo declines, and Cy comes to class but is never asked."""
    assignment = term.assign(asking(CONSENT, QUIZ, REFLECTION), playing())
    term.do(assignment, term.ada, text="Own reason")
    term.do(assignment, term.bo, 1, WRONG)
    term.adjust(assignment, term.cy, points=3)
    term.lecture = term.hold_class(term.ada, term.bo, term.cy, has_chat=True)
    chat.send_message(attending.player_of(term.lecture.activity, term.ada).pk, "Own chat")
    term.lecture.play_out(Random(1))
    return term


def adas_words_in_the_database():
    ours = (model for model in apps.get_models() if model.__module__.startswith("games."))
    stored = "".join(serializers.serialize("json", model.objects.all()) for model in ours)
    return [word for word in ADAS_WORDS if f'"{word}' in stored or f" {word}" in stored]


def sheets(content):
    book = openpyxl.load_workbook(BytesIO(content))
    tables = {sheet.title: list(sheet.values) for sheet in book}
    return {n: [dict(zip(t[0], row, strict=True)) for row in t[1:]] for n, t in tables.items()}


def grades_in(course):
    return [[(cell.status, cell.points) for cell in row.cells] for row in gradebook(course).rows]


def test_a_students_export_has_all_of_their_own_and_nothing_of_the_others(taught):
    found = sheets(files.of_student(taught.ada, "all.xlsx"))
    assert [word for word in ADAS_WORDS if word not in str(found)] == []
    assert {row["activity"] for row in found["moves"]} == {"Homework", taught.lecture.room.title}
    assert not any(word in str(found) for word in ("Berg", "Young", "My reason"))


def test_the_research_export_has_only_those_who_agreed_and_no_names(taught):
    found = sheets(files.of_course(taught.course, "research.xlsx"))
    [ada] = {row["player_id"] for row in found["answers"]}
    assert {row["player_id"] for row in found["moves"]} == {ada, None}
    assert {row["made_by"] for row in found["moves"] if row["player_id"] is None} == {"bot"}
    assert not any(word in str(found) for word in ("Lovelace", "Berg", "Own chat"))


def test_an_erased_student_leaves_only_nameless_moves_in_class(taught):
    assert adas_words_in_the_database() == list(ADAS_WORDS)
    others = grades_in(taught.course)[1:]
    in_class = Move.objects.filter(round__group__room=taught.lecture.room)
    moves = in_class.count()
    privacy.erase(taught.ada)
    assert adas_words_in_the_database() == []
    assert (grades_in(taught.course), in_class.count(), Room.objects.count()) == (others, moves, 2)


def test_an_anonymised_course_keeps_its_grades_and_lets_nobody_in(taught):
    before = sorted(grades_in(taught.course))
    privacy.anonymise(taught.course)
    assert (adas_words_in_the_database(), sorted(grades_in(taught.course))) == ([], before)
    with pytest.raises(RefusedError):
        roster.student_with_code(Student.objects.first().personal_code)
    with pytest.raises(RefusedError, match="anonymised"):
        roster.enrol(taught.course.pk, "Eve", "")


@pytest.mark.parametrize("act", [privacy.anonymise, privacy.delete])
def test_a_course_stays_as_it_is_while_a_class_is_playing(term, act):
    term.hold_class(term.ada)
    with pytest.raises(RefusedError, match="still playing"):
        act(term.course)


def test_a_deleted_course_leaves_nothing(taught, work):
    privacy.delete(taught.course)
    assert not Course.open_to(taught.teacher).exists()
    work()
    assert (Course.objects.count(), Room.objects.count(), Student.objects.count()) == (0, 0, 0)


def test_a_copy_has_no_students_and_keeps_the_time_of_day_across_summer_time(taught):
    made = copying.copy(taught.course, taught.teacher, "Next", date(2030, 7, 1))
    homework, lecture = made.activities.all()
    assert (made.students.count(), homework.attempts.count()) == (0, 0)
    assert homework.plan.steps == taught.course.activities.first().plan.steps
    assert f"{homework.due_at.astimezone(made.zone):%d %b %H:%M %Z}" == "02 Jul 01:00 CEST"
    assert (lecture.room.status, lecture.room.players.count()) == ("lobby", 0)
    assert lecture.room.code != taught.lecture.room.code


def imported(term, content):
    return import_export.import_file(term.teacher, BytesIO(content))


def test_a_json_export_comes_back_with_the_same_grades_and_play_but_new_codes(taught):
    controls.end(taught.lecture.room.pk)
    taught.hold_class(start=False, asks_lessons_questions=True)
    content = files.of_course(taught.course, "all.json")
    made = imported(taught, content)
    assert grades_in(made) == grades_in(taught.course)
    for table in ("moves", "answers", "chat"):
        old, new = (
            [row | {"player_id": 0} for row in sheets(files.of_student(each, "all.xlsx"))[table]]
            for each in (taught.ada, made.students.first())
        )
        assert new == old
    assert made.activities.last().room.question_sets.count() == 2
    assert taught.ada.personal_code.encode() not in content


def test_after_an_import_only_those_who_never_joined_can_join_by_their_id(term):
    roster.enrol(term.course.pk, "Ada", "s1")
    made = imported(term, files.of_course(term.course, "all.json"))
    assert roster.enrol(made.pk, "Bo", "s2").name == "Bo Berg"
    with pytest.raises(RefusedError, match="already joined"):
        roster.enrol(made.pk, "Eve", "s1")


def test_a_class_with_only_questions_keeps_its_grades_in_an_export(term):
    lecture = term.hold_class(term.ada, start=False)
    ask_now(lecture.room.pk, WrittenQuestion.parse(QUIZ))
    answer(lecture.players[0], 1, 0, WRONG, "")
    controls.end(lecture.room.pk)
    made = imported(term, files.of_course(term.course, "all.json"))
    assert grades_in(made) == grades_in(term.course)


def test_the_research_export_has_no_recording_of_a_classmate(term):
    term.do(term.assign(playing(roles=["B"])), term.bo)
    term.open_game(term.assign(playing()), term.ada, with_classmates=True).play_out(Random(1))
    assert any(
        row["is_recorded"] for row in sheets(files.of_student(term.ada, "all.xlsx"))["moves"]
    )
    found = sheets(files.of_course(term.course, "research.xlsx"))
    assert {row["is_recorded"] for row in found["moves"]} == {0}


def test_a_damaged_export_is_refused_and_leaves_nothing(taught):
    document = json.loads(files.of_course(taught.course, "all.json"))
    document["activities"][0]["attempts"][1]["student_id"] = -1
    rooms = Room.objects.count()
    with pytest.raises(InputError):
        imported(taught, json.dumps(document).encode())
    assert (Course.objects.count(), Room.objects.count()) == (1, rooms)


def test_the_example_has_four_classes_with_homework_due_before_the_next(term):
    settings = courses.CourseSettings.of(term.course)
    made = example.create(term.teacher, settings, date(2030, 3, 19))
    activities = list(made.activities.all())
    assert [bool(each.room) for each in activities] == [True, False] * 4
    assert {each.due_at.astimezone(made.zone).hour for each in activities[1::2]} == {20}
    for homework, following in zip(activities[1:-1:2], activities[2::2], strict=True):
        assert timedelta(0) < following.opens_at - homework.due_at < timedelta(days=1)
