from random import Random

import pytest

from games.accounts.models import Visitor
from games.classroom.services.students import joining
from games.courses.roster_files import RosterEntry
from games.courses.services import attending, homework, merging, roster
from server_sim.errors import InputError, RefusedError
from tests.support.courses import RIGHT, ROSTER, WRONG, browser_of


def refusal(act, *arguments):
    with pytest.raises(RefusedError) as refused:
        act(*arguments)
    return refused.value.code


def test_a_second_import_updates_by_id_and_keeps_the_personal_codes(term):
    change = term.import_roster("name,student id\nAda King,S1\nBo Berg,s2\nDi Moe,s4")
    assert (len(change.added), len(change.changed), change.unchanged) == (1, 1, 1)
    ada = roster.student_with_code(term.ada.personal_code.lower())
    assert (ada, ada.name, ada.email) == (term.ada, "Ada King", "ada@example.org")
    assert term.course.students.count() == 4


def test_a_row_that_fits_two_students_stops_the_whole_import(term):
    with pytest.raises(InputError, match="row 3: fits both “Ada Lovelace” and “Bo Berg”"):
        term.import_roster("student id,email\ns9,\ns1,bo@example.org")
    assert term.course.students.count() == 3


def test_one_who_joined_before_the_roster_came_is_not_listed_twice(term):
    early = roster.enrol(term.course.pk, "di", "DI@example.org")
    assert term.import_roster("name,id,email\nDi Moe,s4,di@example.org").changed == [early]


def test_two_students_cannot_join_with_the_same_id(term):
    assert roster.enrol(term.course.pk, "Ada", " S1 ") == term.ada
    assert refusal(roster.enrol, term.course.pk, "Eve", "s1") == "taken"
    assert refusal(roster.enrol, term.course.pk, "Eve", "ada@example.org") == "taken"


def test_a_name_alone_does_not_open_an_entry_that_has_an_id(term):
    assert refusal(roster.enrol, term.course.pk, "Bo Berg", "") == "needs_id"


@pytest.mark.parametrize(
    ("enrolment", "typed_id", "code"), [("roster", "s9", "unknown"), ("personal", "s1", "locked")]
)
def test_a_closed_course_lets_no_stranger_in(new_term, enrolment, typed_id, code):
    assert refusal(roster.enrol, new_term(enrolment=enrolment).course.pk, "Eve", typed_id) == code


def test_a_student_has_the_same_seat_on_another_device(term):
    lecture = term.hold_class(term.ada, term.bo)
    before = attending.player_of(lecture.activity, term.ada)
    assert attending.attend(lecture.activity, term.ada, Visitor("laptop")) == before
    assert joining.player_in(lecture.room, browser_of(term.ada)) is None


def test_a_new_code_ends_the_old_one_and_frees_the_seat(term):
    lecture, old = term.hold_class(term.ada), term.ada.personal_code
    roster.reissue(term.ada)
    assert refusal(roster.student_with_code, old) == "wrong_code"
    assert roster.student_with_code(term.ada.personal_code) == term.ada
    assert joining.player_in(lecture.room, browser_of(term.ada)) is None


def test_a_merged_student_has_the_work_of_both_entries_and_the_code_in_use(term):
    twin = roster.enrol(term.course.pk, "Ada L", "")
    first, second = term.assign(), term.assign()
    term.do(first, term.ada, WRONG, WRONG)
    term.do(first, twin, RIGHT, WRONG)
    term.do(second, twin)
    term.hold_class(term.ada, twin, term.bo).play_out(Random(1))
    merging.merge(term.ada, twin)
    assert term.grades(term.ada) == [("done", 7.5), ("done", 10), ("done", 5)]
    assert roster.student_with_code(twin.personal_code) == term.ada
    assert term.course.students.count() == 3


def test_merging_gives_no_further_attempt(term):
    twin, assignment = roster.enrol(term.course.pk, "Ada L", ""), term.assign()
    for student in (term.ada, twin):
        homework.start(assignment, student)
    merging.merge(term.ada, twin)
    term.do(assignment, term.ada, WRONG, WRONG)
    assert refusal(homework.start, assignment, term.ada) == "no_attempts"


def test_an_old_list_does_not_bring_back_a_student_who_has_left(term):
    roster.edit(term.bo, RosterEntry(student_id="s2"), has_left=True)
    term.import_roster(ROSTER)
    assert refusal(roster.student_with_code, term.bo.personal_code) == "has_left"
