"""Questions in a class: what a phone, the projector and the debrief are told, and when."""

from io import BytesIO
from random import Random

import openpyxl
import pytest
from django.test import Client

from frontend.presenters import room_questions
from games.accounts.models import Visitor
from games.classroom.models import Answer
from games.classroom.services.rooms import controls, privacy
from games.history import import_export
from tests.support.api import api
from tests.support.courses import CONSENT, QUIZ, REFLECTION, RIGHT, WRONG
from tests.support.exports import exported, rows_in


@pytest.fixture
def hall(new_class, signed_in):
    lecture = new_class(
        2, slugs=["no-punishment"], rounds=1, start=False, asks_lessons_questions=True
    )
    return Hall(lecture, signed_in)


class Hall:
    def __init__(self, lecture, teacher):
        self.lecture, self.room, self.teacher = lecture, lecture.room, teacher
        self.phones = [Client() for _player in lecture.players]
        for phone, player in zip(self.phones, lecture.players, strict=True):
            session = phone.session
            session["visitor"] = player.visitor
            session.save()

    def tell(self, path, body=None, method="post"):
        answer = api(self.teacher, method, f"rooms/{self.room.uid}/{path}", body)
        self.room.refresh_from_db()
        return answer

    def answer(self, phone, question=0, **given):
        form = {"asked": self.room.asking.split()[0], "question": question, **given}
        return self.phones[phone].post(f"/play/{self.room.uid}/questions/", form).text

    def screen(self, phone=0):
        return self.phones[phone].get(f"/play/{self.room.uid}/questions/").text

    def wall(self):
        return room_questions.for_projector(self.room)["tallies"]

    def play(self):
        self.tell("controls/start")
        self.lecture.play_out(Random(1))


def test_a_quiz_answer_reaches_no_screen_until_the_teacher_closes_it(hall, sent):
    hall.tell("questions", QUIZ)
    seen = hall.answer(0, choice=WRONG), hall.screen(1), hall.wall(), sent
    assert "Because" not in str(seen)
    assert (hall.wall()[0]["counts"], hall.wall()[0]["right"]) == ([0, 1], [])
    hall.tell("controls/show-answers")
    assert "Because" in hall.screen()
    assert hall.wall()[0]["right"] == [RIGHT]


def test_a_check_is_explained_at_once_and_a_prediction_only_after_the_lesson(hall):
    hall.tell("controls/ask")
    assert "picks the row" in hall.answer(0, choice=0)
    hall.answer(0, 1, choice=0)
    hall.tell("controls/show-answers")
    assert "In theory" not in hall.screen() + str(hall.wall())
    hall.play()
    assert "In theory" in str(room_questions.beliefs_about(hall.room.parts.get()))


def test_the_first_answer_stands_and_none_is_taken_after_closing(hall):
    hall.tell("questions", QUIZ)
    assert "Pick one of the answers" in hall.answer(0, choice=7)
    hall.answer(0, choice=WRONG)
    hall.answer(0, choice=RIGHT)
    hall.tell("controls/show-answers")
    assert "has closed these questions" in hall.answer(1, choice=RIGHT)
    assert Answer.objects.get().choice == WRONG


def test_free_text_reaches_the_projector_only_once_it_is_picked(hall):
    hall.tell("questions", REFLECTION)
    assert "&lt;b&gt;" in hall.answer(0, text="<b>It pays")
    hall.answer(1, text="Rude words")
    assert (hall.wall()[0]["answered"], hall.wall()[0]["picked"]) == (2, [])
    hall.tell(f"answers/{Answer.objects.earliest('pk').pk}", {"is_picked": True}, "put")
    assert hall.wall()[0]["picked"] == ["<b>It pays"]
    assert "student" not in str(hall.wall())


def test_the_debrief_has_what_the_class_believed_before_and_after(hall):
    hall.tell("controls/ask")
    for phone in (0, 1):
        hall.answer(phone, 2, choice=0)
    hall.play()
    hall.tell("controls/ask")
    for phone in (0, 1):
        hall.answer(phone, 0, choice=phone)
    hall.tell("controls/show-answers")
    [belief] = room_questions.beliefs_about(hall.room.parts.get())
    assert (belief["before"], belief["counts"], belief["right"]) == ([2, 0, 0], [1, 1, 0], [1])


def test_one_who_declines_consent_plays_and_is_left_out_of_the_research_export(hall):
    hall.tell("questions", CONSENT)
    hall.answer(0, choice=1)
    hall.answer(1, choice=0)
    assert hall.wall()[0]["counts"] == []
    hall.play()
    assert {row["player_id"] for row in rows_in(exported(hall.room, "moves.csv"))} == {"1", "2"}
    book = openpyxl.load_workbook(BytesIO(exported(hall.room, "research.xlsx")))
    for name in ("moves", "answers"):
        heading, *rows = book[name].values
        assert {row[heading.index("player_id")] for row in rows} == {2}
        assert "nickname" not in heading
    assert hall.tell("share", method="put").json()["code"] == "no_consent"


def test_answers_survive_an_export_and_free_text_does_not_survive_anonymising(hall, teacher):
    hall.play()
    for question, given in ((QUIZ, {"choice": RIGHT}), (REFLECTION, {"text": "=Mine"})):
        hall.tell("questions", question)
        hall.answer(0, **given)
    controls.end(hall.room.pk)
    file = BytesIO(exported(hall.room, "all.json"))
    copy = import_export.import_file(Visitor("", teacher.pk), file)
    assert exported(copy, "answers.csv") == exported(hall.room, "answers.csv")
    privacy.anonymise(hall.room.pk)
    assert [row["answer"] for row in rows_in(exported(copy, "answers.csv"))] == ["yes", "'=Mine"]
    assert [row["answer"] for row in rows_in(exported(hall.room, "answers.csv"))] == ["yes"]


def test_a_shared_link_shows_no_free_text(hall, client, work):
    hall.play()
    hall.tell("questions", REFLECTION)
    hall.answer(0, text="I am Ada")
    hall.tell("controls/end")
    work()
    link = hall.tell("share", method="put").json()["share_link"]
    for name in ("", "all.json", "answers.csv"):
        assert b"I am Ada" not in client.get(link + name).getvalue()


def test_a_sequence_asks_its_own_questions_between_its_lessons(lesson, signed_in, queued):
    steps = [{"lessons": ["escalation"]}, {"questions": [QUIZ]}, {"lessons": ["shutdown"]}]
    made = api(signed_in, "post", "sequences", {"name": "S", "spec": {"steps": steps}}).json()
    for page in ("/lessons/", f"/sequences/{made['id']}/", f"/sequences/{made['id']}/edit/"):
        assert signed_in.get(page).status_code == 200
    room = api(signed_in, "post", "rooms", {"sequence": made["slug"]}).json()
    signed_in.post(f"/join/{room['code']}/", {"nickname": "Ada"})
    answers = [
        api(signed_in, "post", f"rooms/{room['id']}/controls/{action}").status_code
        for action in ("ask", "start", "ask", "end-lesson", "ask", "ask", "next-lesson")
    ]
    assert answers == [409, 200, 409, 200, 200, 409, 200]
