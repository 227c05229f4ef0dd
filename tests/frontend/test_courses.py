"""A course's pages and its API. What the services decide is tested in `tests/games/courses`."""

from datetime import timedelta
from random import Random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from frontend import throttling
from games.courses.models import Game
from games.courses.services import roster
from tests.support.api import api, problems_of
from tests.support.courses import CONSENT, QUIZ, ROSTER, WRONG, asking, playing


def signed_in_as(student):
    browser = Client()
    browser.post(f"/me/{student.personal_code}/")
    return browser


def test_a_roster_is_shown_as_it_was_read_before_anything_is_stored(term, signed_in):
    page = f"/courses/{term.course.uid}/students/"
    preview = signed_in.post(page, {"pasted": "name\tid\n<i>Di</i> Moe\ts4"})
    assert ("&lt;i&gt;Di" in preview.text, term.course.students.count()) == (True, 3)
    signed_in.post(page, {"checked": preview.context["checked"]})
    assert term.course.students.last().student_id == "s4"


def test_a_bad_roster_stays_in_the_form_beside_its_row_and_cause(term, signed_in):
    pasted = "name,email\nDi Moe,di.example.org"
    page = signed_in.post(f"/courses/{term.course.uid}/students/", {"pasted": pasted}).text
    assert "Row 2: “di.example.org” is not an e-mail address." in page
    assert pasted in page


def test_the_code_of_a_class_leads_a_newcomer_through_the_course_into_the_room(term, client):
    room = term.hold_class(start=False).room
    enrolling = client.get(f"/join/{room.code}/").url
    joining = client.post(enrolling, {"name": "Ada", "typed_id": "s1"}).url
    assert client.post(joining, {"nickname": "Otter"}).url == f"/play/{room.uid}/"
    assert room.players.get().attendance.student == term.ada


def test_a_personal_link_signs_in_only_after_a_press_and_until_it_is_reissued(term, client):
    link, own = f"/me/{term.ada.personal_code}/", f"/study/{term.course.uid}/"
    assert "Continue as Ada Lovelace" in client.get(link).text
    assert client.get(own).status_code == 302
    assert client.get(client.post(link).url).status_code == 200
    roster.reissue(term.ada)
    assert (client.get(own).status_code, client.post(link).status_code) == (302, 404)


def test_the_next_student_at_a_shared_computer_does_not_get_the_last_ones_game(term):
    browser, homework = signed_in_as(term.ada), f"/homework/{term.assign(playing()).uid}/"
    browser.post(homework, {"start": ""})
    game = browser.post(homework, {"against": "bots", "task": 0}).url
    assert browser.get(game).status_code == 200
    browser.post(f"/me/{term.bo.personal_code}/")
    assert browser.get(game).status_code != 200


def test_a_browser_cannot_try_id_after_id(new_term, client):
    page = f"/enrol/{new_term(enrolment='roster').course.code}/"
    for number in range(throttling.WRONG_PERSONAL_CODES.most):
        client.post(page, {"name": "Eve", "typed_id": f"x{number}"})
    assert "Too many wrong tries" in client.post(page, {"name": "Eve", "typed_id": "s1"}).text


def test_a_student_sees_their_own_row_alone(term):
    assignment = term.assign()
    term.do(assignment, term.ada, WRONG)
    term.do(assignment, term.bo)
    page = signed_in_as(term.ada).get(f"/study/{term.course.uid}/").text
    assert "7.50 / 10" in page
    assert not any(word in page for word in ("Berg", "10 / 10", term.bo.personal_code))


def test_homework_sends_no_answer_while_another_attempt_is_possible(term):
    browser = signed_in_as(term.ada)
    page = f"/homework/{term.assign(asking(QUIZ), attempts_allowed=2).uid}/"

    def attempt():
        asked = browser.post(page, {"start": ""}, follow=True).text
        assert "Because" not in asked
        return browser.post(page, {"asked": 0, "question": 0, "choice": WRONG}, follow=True).text

    assert "Because" not in attempt()
    assert "Because" in attempt()


def test_a_student_reads_their_play_beside_the_theory(term, work):
    assignment = term.assign(playing())
    term.do(assignment, term.ada)
    browser = signed_in_as(term.ada)
    browser.get(f"/homework/{assignment.uid}/")
    work()
    [played] = browser.get(f"/study/{term.course.uid}/play/").context["played"]
    assert "what a purely selfish player would do" in str(played["summaries"][0]["sentences"])


def test_a_student_can_withdraw_consent_for_the_classes_already_held(term):
    term.do(term.assign(asking(CONSENT)), term.ada)
    term.ada.refresh_from_db()
    lecture = term.hold_class(term.ada)
    lecture.play_out(Random(1))
    assert lecture.room.players.get().consents
    signed_in_as(term.ada).post(f"/study/{term.course.uid}/", {"consents": "no"})
    assert lecture.room.players.get().consents is False


def test_games_of_homework_are_in_nobodys_history(term, signed_in):
    term.do(term.assign(playing()), term.ada)
    for browser in (signed_in, signed_in_as(term.ada)):
        assert api(browser, "get", "rooms").json()["count"] == 0
        assert browser.get(f"/rooms/{Game.objects.get().room.uid}/review/").status_code != 200


def test_a_script_takes_a_course_from_roster_to_gradebook(lesson, frozen, signed_in, queued):
    made = api(signed_in, "post", "courses", {"title": "C", "time_zone": "Asia/Tokyo"}).json()
    path, page = f"courses/{made['id']}", {"X-CSRFToken": "let through"}
    file = {"file": SimpleUploadedFile("roster.csv", ROSTER.encode())}
    assert signed_in.post(f"/api/v1/{path}/roster", file, headers=page).json()["added"] == 3
    spec = {"course": made["id"], "title": "H", "steps": [asking(QUIZ)]}
    assignment = api(signed_in, "post", "assignments", spec).json()["id"]
    changed = api(signed_in, "patch", f"assignments/{assignment}", {"due_at": "2030-01-02T09:00"})
    assert changed.json()["due_at"] == "2030-01-02T00:00:00Z"
    assert api(signed_in, "post", "rooms", {"course": made["id"]}).json()["course"] == made["id"]
    ada = api(signed_in, "get", f"{path}/students").json()[0]["id"]
    api(signed_in, "put", f"{path}/students/{ada}/adjustments/{assignment}", {"points": 9})
    frozen.shift(timedelta(days=2))
    book = api(signed_in, "get", f"{path}/gradebook").json()
    assert [each["kind"] for each in book["activities"]] == ["assignment", "class"]
    assert [each["percent"] for each in book["students"]] == [90, 0, 0]


@pytest.mark.parametrize(
    ("changes", "problem"),
    [({"time_zone": "Europe/Copenhagn"}, "Europe/Copenhagen"), ({"drop_lowest": -1}, "0")],
)
def test_a_bad_setting_is_refused_by_its_name(term, signed_in, changes, problem):
    found = problems_of(api(signed_in, "patch", f"courses/{term.course.uid}", changes))
    assert problem in found[next(iter(changes))]


def test_a_student_who_mistypes_their_id_is_asked_once_and_a_namesake_still_gets_in(term):
    page, students = f"/enrol/{term.course.code}/", term.course.students
    typed = {"name": "bo berg", "typed_id": "s22"}
    asked = Client().post(page, typed).text
    assert ("Check your id" in asked, 'name="questioned_id" value="s22"' in asked) == (True, True)
    assert "Check your id" in Client().post(page, typed | {"questioned_id": "s23"}).text
    assert students.count() == 3
    assert Client().post(page, typed | {"questioned_id": "s22"}).status_code == 302
    assert students.get(student_id="s22") != term.bo
