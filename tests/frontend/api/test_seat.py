"""A program in a room."""

import io
from random import Random

import pytest
from django.test import Client

from games.accounts.models import Visitor
from games.accounts.rate_limits import RateLimit
from games.classroom.models import MISSED_WHEN_AWAY, Move, Player
from games.classroom.queries.rounds import group_rounds
from games.classroom.realtime import snapshots
from games.classroom.services.play import chat, lockstep
from games.classroom.services.rooms import controls, parts, privacy
from games.courses.exports import files
from games.courses.queries.gradebook import gradebook
from games.history import import_export
from server_sim.lessons.debrief import debrief
from tests.support.api import api
from tests.support.exports import exported, rows_in


class Program:
    def __init__(self, teachers_client, room, name="Robot"):
        made = api(teachers_client, "post", f"rooms/{room.uid}/programs", {"nickname": name}).json()
        self.id, self.token = made["id"], made["token"]
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})
        self.view()

    def view(self):
        return self.client.get("/api/v1/seat").json()

    def send(self, path, **body):
        return self.client.post(f"/api/v1/seat/{path}", body, "application/json").json()

    def move(self, option, view=None):
        view = view or self.view()
        return self.send("move", option=option, **{k: view[k] for k in ("part", "round", "turn")})

    def go_on(self, rng):
        """Returns whether the lesson goes on."""
        view = self.view()
        if view["status"] == "result":
            self.send("next", round=view["round"])
        elif view["status"] == "your_turn":
            self.move(rng.choice(view["options"])["number"], view)
        return view["status"] not in ("lesson_over", "closed")

    def play_out(self, rng):
        while self.go_on(rng):
            pass


@pytest.fixture
def with_program(new_class, signed_in):
    """A room with one program, and perhaps students."""

    def make(students=0, **options):
        lecture = new_class(students, start=False, **options)
        program = Program(signed_in, lecture.room)
        parts.start(lecture.room.pk)
        return lecture, program

    return make


@pytest.fixture
def program_as_heavy(with_program):
    """The program is A, and a student is B."""

    def make(**options):
        for seed in range(20):
            lecture, program = with_program(1, slugs=["private-need"], seed=seed, **options)
            if program.view()["role"] == "A":
                return lecture, program
        raise AssertionError("The program never got the role")

    return make


@pytest.mark.parametrize("slug", ["shutdown", "padding", "ask-for-more", "many-light-users"])
def test_a_program_plays_a_lesson_to_its_end(with_program, slug):
    lecture, program = with_program(slugs=[slug])
    program.play_out(Random(0))
    own = Move.objects.filter(player=program.id)
    assert set(own.values_list("source", flat=True)) == {"program"}
    assert len(program.view()["history"]) == lecture.group_state().length


def test_the_view_has_the_same_moves_as_data_and_as_text(program_as_heavy):
    _lecture, program = program_as_heavy(hints="none")
    view = program.view()
    assert [each["choice"]["workers"] for each in view["options"]] == [1, 2, 4]
    assert view["text"].endswith("0: start 1 worker\n1: start 2 workers\n2: start 4 workers")
    assert "You are A." in view["text"]


def test_a_program_is_told_no_secret(program_as_heavy):
    lecture, program = program_as_heavy()
    program.move(1)
    lecture.move("B", 2)
    view = program.view()
    [played] = view["history"]
    assert (view["status"], played["needs"], list(played["scores"])) == (
        "result",
        {"B": None},
        ["A"],
    )
    assert not any(words in view["text"] for words in ("B has a job.", "B has no job", "B gets"))
    assert f"A got {played['jobs']['A']['cores']:g} cores on average." in view["text"]


@pytest.mark.parametrize(
    ("hints", "has_points"), [("none", False), ("effects", False), ("points", True)]
)
def test_a_program_gets_the_hints_that_the_students_get(program_as_heavy, hints, has_points):
    view = program_as_heavy(hints=hints)[1].view()
    forecasts = view["options"][0]["forecasts"]
    assert bool(forecasts) == (hints != "none")
    last_move = view["text"].splitlines()[-1]
    assert any("points" in each for each in forecasts) == ("you score" in last_move) == has_points
    assert ("you get 3.2 to 3.5 cores" in last_move) == (hints != "none")


def test_a_program_chats_and_is_labelled_on_the_screens(program_as_heavy):
    lecture, program = program_as_heavy(has_chat=True)
    program.send("chat", text="I will share")
    chat.send_message(lecture.id_of("B"), "100% sure?")
    students_view = lecture.view("B")
    assert students_view["seats"]["A"]["is_program"]
    assert [each["is_program"] for each in students_view["chat"]] == [True, False]
    listed = snapshots.for_console(lecture.room.pk)["players"]
    assert {each["name"] for each in listed if each["is_program"]} == {"Robot"}
    assert "B wrote in the chat: “100% sure?”" in program.view()["text"]


def test_a_program_may_think_for_its_whole_time_and_then_a_bot_moves(program_as_heavy):
    lecture, program = program_as_heavy()
    view = program.view()
    lecture.wait(58)
    assert lecture.group_state().on_turn == ("A",)
    lecture.wait(3)
    assert lecture.group_state().moves["A"].source == "timeout"
    assert program.move(0, view)["code"] == "late"


def test_a_program_that_was_given_up_on_is_waited_for_again_when_it_returns(program_as_heavy):
    lecture, program = program_as_heavy()
    Player.objects.filter(pk=program.id).update(missed_turns=MISSED_WHEN_AWAY)
    program.view()
    assert not Player.objects.get(pk=program.id).is_away
    assert lecture.group_state().on_turn == ("A",)


def test_a_rematched_program_is_told_its_own_earlier_rounds(new_class, signed_in):
    lecture = new_class(0, slugs=["escalation"], rounds=4, seed=3, rematches=True, start=False)
    players = [Program(signed_in, lecture.room, f"Robot {number}") for number in range(8)]
    parts.start(lecture.room.pk)
    rng = Random(0)
    while sum(program.go_on(rng) for program in players):
        lockstep.go_on_if_all_are_ready(lecture.room.pk)
    groups = set()
    for program in players:
        view, own = program.view(), Move.objects.filter(player=program.id).order_by("round__number")
        shown = [each["moves"][view["role"]]["workers"] for each in view["history"]]
        assert shown == [each.workers for each in own]
        assert len(shown) == 4
        groups.add(len({each.round.group_id for each in own}))
    assert max(groups) > 1


def test_a_program_in_a_courses_room_gets_no_grade_and_survives_the_archive(term, signed_in):
    lecture = term.hold_class(term.ada, start=False, slugs=["private-need"])
    Program(signed_in, lecture.room)
    parts.start(lecture.room.pk)
    lecture.play_out(Random(0))
    controls.end(lecture.room.pk)
    assert [row.student for row in gradebook(term.course).rows] == [term.ada, term.bo, term.cy]
    archive = io.BytesIO(files.of_course(term.course, "all.json"))
    copy = import_export.import_file(term.teacher, archive)
    players = Player.objects.filter(room__in=copy.all_rooms())
    assert list(players.values_list("is_program", "attendance__student__name")) == [
        (False, term.ada.name),
        (True, None),
    ]


def test_anonymising_ends_a_programs_token_and_keeps_its_label(with_program):
    lecture, program = with_program(slugs=["shutdown"])
    program.play_out(Random(0))
    controls.end(lecture.room.pk)
    privacy.anonymise(lecture.room.pk)
    assert program.view()["code"] == "unauthorized"
    assert {row["is_program"] for row in rows_in(exported(lecture.room, "participation.csv"))} == {
        "1"
    }


def test_a_move_for_another_turn_round_or_lesson_is_refused(program_as_heavy):
    lecture, program = program_as_heavy()
    view = program.view()
    wrong = [{"turn": "B"}, {"round": 2}, {"part": 2}]
    assert [program.move(0, view | each)["code"] for each in wrong] == ["out_of_turn"] * 2 + [
        "late"
    ]
    assert program.move(3, view)["detail"] == "The options are 0 to 2."
    assert not lecture.group_state().moves


def test_the_administrator_answers_a_request_and_then_still_has_its_own_turn(new_class, signed_in):
    lecture = new_class(0, slugs=["ask-for-more"], start=False)
    players = [Program(signed_in, lecture.room, f"Robot {number}") for number in range(3)]
    parts.start(lecture.room.pk)
    heavy, administrator = (next(p for p in players if p.view()["role"] == r) for r in ("A", "LA"))
    before = administrator.view()
    heavy.move(next(each["number"] for each in heavy.view()["options"] if each["choice"]["asks"]))
    asked = administrator.view()
    assert (before["turn"], asked["turn"]) == ("LA", "answer")
    assert administrator.move(1, asked)["turn"] == "LA"
    assert lecture.group_state().moves["answer"].action == "refuse"


def test_the_exports_label_a_program_and_no_figure_counts_it(program_as_heavy, teacher):
    lecture, program = program_as_heavy()
    program.move(2)
    lecture.move("B", 2)
    controls.end(lecture.room.pk)
    lecture.room.refresh_from_db()
    copy = import_export.import_file(
        Visitor("", teacher.pk), io.BytesIO(exported(lecture.room, "all.json"))
    )
    for room in (lecture.room, copy):
        moves = rows_in(exported(room, "moves.csv"))
        labels = [(row["made_by"], row["is_program"]) for row in moves]
        assert labels == [("program", "1"), ("player", "0")]
        took_part = rows_in(exported(room, "participation.csv"))
        assert [row["nickname"] for row in took_part if row["is_program"] == "1"] == ["Robot"]
        assert "A" not in {row["role"] for row in rows_in(exported(room, "summary.csv"))}
    state = lecture.group_state()
    found = debrief(state.game.lesson, list(group_rounds(state.part.pk, 1)))
    assert program.id not in {each.id for each in found.students}
    assert "Programs made" in found.model_dump_json()


def test_the_debrief_of_programs_alone_says_where_their_moves_are(with_program):
    lecture, program = with_program(slugs=["shutdown"])
    program.play_out(Random(0))
    state = lecture.group_state()
    [told] = debrief(state.game.lesson, list(group_rounds(state.part.pk, 1))).sentences
    assert "moves.csv" in str(told)


def test_a_program_sits_a_lesson_in_real_time_out(with_program):
    lecture, program = with_program(1, slugs=["live-server"], rounds=None)
    assert program.view()["status"] == "no_seat"
    assert [player.is_program for player in lecture.group_state().players.values()] == [False]


def test_a_token_opens_only_its_own_seat_and_only_until_it_is_removed(with_program, signed_in):
    lecture, program = with_program()
    assert program.client.get(f"/api/v1/rooms/{lecture.room.uid}").status_code == 401
    assert program.token not in Player.objects.get().visitor
    assert api(signed_in, "get", "seat").status_code == 401
    api(signed_in, "delete", f"rooms/{lecture.room.uid}/programs/{program.id}")
    assert program.view()["code"] == "unauthorized"
    assert lecture.group_state().players == {}


def test_only_a_teacher_of_the_room_can_add_a_program(new_class, client):
    path = f"rooms/{new_class().room.uid}/programs"
    assert api(client, "post", path, {"nickname": "Robot"}).status_code == 404


def test_a_program_is_not_merged_with_a_student_or_handed_to_a_browser(with_program, signed_in):
    lecture, program = with_program(1)
    path = f"rooms/{lecture.room.uid}/players/{program.id}"
    merged = api(signed_in, "post", f"{path}/merge", {"other": lecture.players[0].pk})
    handed = api(signed_in, "post", f"{path}/hand-over")
    assert (merged.json()["code"], handed.json()["code"]) == ("program", "program")


def test_a_flood_of_requests_is_refused(with_program, monkeypatch):
    _lecture, program = with_program()
    monkeypatch.setattr("frontend.api.seat.REQUESTS", RateLimit("few", most=2, seconds=10))
    assert [program.client.get("/api/v1/seat").status_code for _each in range(3)] == [200, 200, 429]
