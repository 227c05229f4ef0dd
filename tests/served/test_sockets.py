import json
import socket as sockets

import httpx
import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.server import Client

MOVE = {"type": "move", "round": 1, "choice": {"workers": 32}}


@pytest.fixture
def solo(server):
    client = Client(server.url)
    return client, client.submit("/play/", role="A").url.path


def is_turned_away(client, page, **options):
    with client.socket(page, **options) as socket, pytest.raises(ConnectionClosed) as raised:
        socket.until()
    return raised.value.rcvd.code == 4403


def test_a_student_in_the_lobby_is_sent_no_state_without_its_briefing(server):
    teacher, student = server.teacher(), Client(server.url)
    console, code = teacher.new_room()
    with student.socket(student.join(code, "Otter")) as socket:
        assert socket.until()["type"] == "lobby"
        teacher.control(console, "start")
        assert socket.until() == {"type": "stale"}
        socket.send(type="sync")
        assert socket.until(lambda message: message["type"] == "state")["briefing"]
        socket.send(type="briefed", round=1)
        assert socket.until(lambda message: message["type"] == "state")["reading_briefing"] == []
    teacher.control(console, "end")


def test_a_double_tap_counts_once(solo):
    client, page = solo
    with client.socket(page) as socket:
        assert socket.answer_to(**MOVE)["type"] == "accepted"
        assert socket.answer_to(**MOVE) == {
            "type": "refused",
            "code": "repeated",
            "reason": "You have already moved in this round.",
            "request": "move",
        }


@pytest.mark.parametrize(
    "text",
    [
        "not json",
        "[" * 50_000,
        "[]",
        '{"type": ["move"]}',
        '{"type": "move"}',
        '{"type": "next", "round": 99999999999999999999}',
        '{"type": "\\ud800"}',
        '{"type": "next", "\\ud800": 1}',
        json.dumps({**MOVE, "round": "1"}),
        json.dumps({**MOVE, "choice": {"workers": 32.5}}),
        json.dumps({**MOVE, "choice": {"workers": 32, "lever": "\ud800"}}),
        json.dumps({**MOVE, "role": "B"}),
    ],
    ids=lambda text: text[-30:],
)
def test_a_malformed_message_is_refused_and_the_game_goes_on(solo, text):
    client, page = solo
    with client.socket(page) as socket:
        socket.connection.send(text)
        assert socket.until(lambda message: message["type"] == "refused")["code"] == "illegal"
        assert socket.answer_to(**MOVE)["type"] == "accepted"


def test_a_flood_of_messages_is_refused(solo):
    client, page = solo
    with client.socket(page) as socket:
        for _message in range(300):
            socket.send(type="ping")
        assert socket.until(lambda message: message["type"] == "refused")["code"] == "too_fast"


def test_a_socket_is_closed_to_strangers_and_to_other_sites(server, solo):
    client, page = solo
    console, code = server.teacher().new_room()
    client.join(code, "Otter")
    run = client.run({"server": {"cores": 1}, "actors": [{"name": "A", "work": 1, "workers": 1}]})
    assert is_turned_away(Client(server.url), page)
    assert is_turned_away(Client(server.url), run)
    assert is_turned_away(client, console)
    assert is_turned_away(client, page, origin="http://127.0.0.1:1")


def test_a_bot_moves_when_time_runs_out_with_no_console_open(server):
    teacher, student = server.teacher(), Client(server.url)
    console, code = teacher.new_room(move_seconds=5)
    with student.socket(student.join(code, "Otter")) as socket:
        assert socket.until()["type"] == "lobby"
        teacher.control(console, "start")
        socket.take_seat()
        socket.send(type="briefed", round=1)
        state = socket.until(lambda message: message.get("round", {}).get("trial"))
        assert state["round"]["made_by"] == {"A": "timeout", "B": "bot", "LA": "bot"}
        assert socket.answer_to(**MOVE)["code"] == "late"


def test_a_huge_request_is_refused_before_it_is_sent(server):
    address = httpx.URL(server.url)
    with sockets.create_connection((address.host, address.port), timeout=30) as connection:
        connection.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_console_that_asks_for_nothing_is_cut_off_once_its_teacher_signs_out(server):
    teacher = server.teacher()
    with teacher.socket(teacher.new_room()[0]) as socket:
        socket.until()
        teacher.submit("/sign-out/")
        with pytest.raises(ConnectionClosed, match="4403"):
            socket.until()


def test_a_message_that_is_too_large_closes_the_socket(solo):
    client, page = solo
    with client.socket(page) as socket:
        socket.until()
        socket.send(type="say", text="x" * 70_000)
        with pytest.raises(ConnectionClosed):
            socket.until(lambda message: message["type"] == "refused")
