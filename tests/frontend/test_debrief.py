"""Who gets to see what, during and after a lesson."""

import json
from random import Random

import pytest
from django.db.models import F
from django.test import Client

from frontend.sockets.console import ProjectorSocket
from games.classroom.models import Round
from games.classroom.realtime import projector
from games.classroom.services.play import chat
from games.classroom.services.rooms import parts


def on_the_wall(room):
    socket = ProjectorSocket()
    socket.subject_id = room.pk
    return json.dumps(socket.snapshot())


@pytest.fixture
def student():
    return Client()


@pytest.fixture
def lecture(new_class, student):
    lecture = new_class(
        5, slugs=["no-punishment"], start=False, has_chat=True, asks_student_id=True
    )
    student.post(f"/join/{lecture.room.code}/", {"nickname": "Otter", "student_id": "s123"})
    parts.start(lecture.room.pk)
    return lecture


def test_results_are_private_by_default(lecture, student, signed_in, work):
    lecture.play_out(Random(0))
    work()
    console = f"/rooms/{lecture.room.uid}/"
    for end in ("debrief/", "projector/", "participation.csv"):
        assert signed_in.get(console + end).status_code == 200
        assert {other.get(console + end).status_code for other in (student, Client())} <= {302, 404}
    assert '<details class="card leaderboard">' in signed_in.get(f"{console}debrief/").text
    assert Client().get(f"/play/{lecture.room.uid}/summary/").status_code == 404


def test_a_student_gets_their_own_summary_once_the_lesson_is_over(lecture, student, work):
    def summary():
        return student.get(f"/play/{lecture.room.uid}/summary/").json()

    assert summary() == {"summaries": [], "is_pending": False}
    lecture.play_out(Random(0))
    assert summary()["is_pending"]
    work()
    [own] = summary()["summaries"]
    seat = lecture.room.players.get(nickname="Otter").seats.get()
    assert own["sentences"][0].startswith(f"As {seat.role},")
    assert "student" not in json.dumps(own)


def test_the_projector_gets_no_name_and_no_secret(lecture, work):
    chat.send_message(lecture.id_of("A"), "a secret deal")
    for group in (1, 2, 3):
        lecture.play_round(4, 2, group=group)
    shown = on_the_wall(lecture.room)
    Round.objects.update(need=~F("need"))
    assert on_the_wall(lecture.room) == shown
    assert projector.for_projector(lecture.room.pk)["workers"] == [[]]
    for group in (1, 2, 3):
        lecture.next_round(group)
    assert projector.for_projector(lecture.room.pk)["workers"] == [[(1, 4)]]
    lecture.play_out(Random(0))
    work()
    shown += on_the_wall(lecture.room)
    assert "purely selfish player" in shown
    assert not [each for each in ("student 0", "Otter", "s123", "secret deal") if each in shown]


def test_earlier_rooms_of_the_lesson_stand_beside_it(new_class, signed_in, work):
    for title, slug in (("Monday", "escalation"), ("Other", "shutdown"), ("Today", "escalation")):
        lecture = new_class(2, slugs=[slug], title=title, rounds=1)
        lecture.play_round(4, 4)
        if lecture.status() == "playing":
            parts.end_lesson(lecture.room.pk)
        lecture.time.shift(60)
    work()
    [shown] = signed_in.get(f"/rooms/{lecture.room.uid}/debrief/").context["shown"]["treatments"]
    assert [(each["title"], each["points"]) for each in shown["earlier"]] == [
        ("Monday", [[1, 3.2]])
    ]


def test_a_whole_hall_joins_from_one_address(new_class):
    room = new_class(0, start=False).room
    for number in range(200):
        assert Client().post(f"/join/{room.code}/", {"nickname": str(number)}).status_code == 302
    assert room.players.count() == 200


def test_an_export_is_never_cut_short(new_class, signed_in):
    lecture = new_class(2, slugs=["escalation"], rounds=2)
    lecture.play_out(Random(0))
    address = f"/rooms/{lecture.room.uid}/moves.csv"
    whole = signed_in.get(address)
    assert len(b"".join(whole.streaming_content)) == int(whole["Content-Length"])
    Round.objects.filter(number=2).update(outcome={"version": 1})
    signed_in.raise_request_exception = False
    assert signed_in.get(address).status_code == 500


def test_the_fastest_group_does_not_give_a_random_end_away(new_class):
    lecture = new_class(4, slugs=["shutdown"], rounds=1, practice=True)
    lecture.play_round(2, 2)
    lecture.next_round()
    shown = on_the_wall(lecture.room)
    while not lecture.group_state().is_over:
        lecture.play_round(2, 2)
        if not lecture.group_state().is_over:
            lecture.next_round()
        assert on_the_wall(lecture.room) == shown


def test_a_replay_for_the_projector_has_no_name_and_no_chat(lecture, signed_in):
    chat.send_message(lecture.id_of("A"), "between us")
    lecture.play_out(Random(0))
    named, nameless = (
        signed_in.get(f"/rooms/{lecture.room.uid}/review/?group=1{end}").text
        for end in ("", "&nameless")
    )
    for private in ("between us", lecture.group_state().players["A"].nickname):
        assert (private in named, private in nameless) == (True, False)


@pytest.mark.parametrize(
    ("slugs", "seats"),
    [(["shutdown"], {"A", "B"}), (["private-need"], {"A"}), (["shutdown", "private-need"], {"A"})],
)
def test_the_wall_shows_b_only_where_its_need_has_been_told(new_class, slugs, seats):
    lecture = new_class(4, slugs=slugs, practice=False)
    for group in (1, 2):
        assert projector.for_projector(lecture.room.pk)["servers"]["groups"] == []
        lecture.play_round(2, 2, group=group)
        lecture.next_round(group)
    servers = projector.for_projector(lecture.room.pk)["servers"]
    assert [set(each["jobs"]) for _number, each in servers["groups"]] == [seats, seats]


def test_the_reveal_has_what_was_predicted_what_was_played_and_the_theory(new_class, work):
    lecture = new_class(2, slugs=["no-punishment"], rounds=1, practice=False)
    lecture.predict("B", "A", "1")
    lecture.play_round(2, 2)
    work()
    [shown] = json.loads(on_the_wall(lecture.room))["debrief"]
    rows = {"predicted": [1, 0, 0], "played": [0, 1, 0], "selfish": [0, 0, 1]}
    assert shown["heavy_choices"] == {"workers": [1, 2, 4], **rows}
