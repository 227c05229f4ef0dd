"""The monitor's buffer, and what it makes of answers that are not the site's."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from games.cli import main
from games.monitor import buffer as buffers
from games.monitor.buffer import Buffer
from games.monitor.sending import TOKEN_VARIABLE, Sender
from server_sim.machines import Sample
from tests.support.machines import sample_of


@pytest.fixture
def buffer(tmp_path):
    return Buffer(tmp_path / "samples")


@contextmanager
def answering(status, text, **headers):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(text.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_clock_that_is_set_changes_no_age_but_across_a_restart(buffer, frozen, monkeypatch):
    monkeypatch.setattr(buffers, "_uptime", lambda: 100)
    buffer.add(sample_of())
    frozen.shift(7200)
    monkeypatch.setattr(buffers, "_uptime", lambda: 130)
    assert buffer.oldest()[0].age == 30
    monkeypatch.setattr(buffers, "_boot", lambda: "another")
    assert buffer.oldest()[0].age == 7200
    frozen.shift(-99_999)
    assert buffer.oldest()[0].age == 130


def names_in(buffer):
    return [Sample.model_validate_json(each.content).names for each in buffer.oldest()]


def test_a_name_is_hashed_once_if_it_was_taken_or_is_sent_with_a_key(tmp_path):
    sample = sample_of(("ann", 1, 1), gpu_uses=[{"user": "ann", "gpus": 1, "memory_gb": 1}])
    plain, hashing, other = (Buffer(tmp_path / "samples", key) for key in (None, b"a", b"b"))
    plain.add(sample)
    hashing.add(sample)
    [earlier], [later] = names_in(hashing)
    assert "ann" != earlier == later
    assert names_in(plain) == [{"ann"}, {later}]
    assert names_in(other)[0] != {earlier}


def test_numbers_go_on_in_an_emptied_buffer_and_a_full_one_drops_the_oldest(tmp_path, monkeypatch):
    monkeypatch.setattr(buffers, "MOST_SAMPLES", 2)
    first = Buffer(tmp_path / "samples")
    first.add(sample_of())
    first.forget_up_to(1)
    again = Buffer(tmp_path / "samples")
    for _sample in range(3):
        again.add(sample_of())
    assert (again.stream, [each.number for each in again.oldest()]) == (first.stream, [3, 4])


@pytest.mark.parametrize(
    ("status", "text", "headers", "told"),
    [
        (200, "<h1>Sign in to the campus network</h1>", {}, "not a Server Commons site"),
        (502, "Bad gateway", {}, "answers 502"),
        (401, "A proxy wants a password", {}, "answers 401"),
        (409, '{"detail": "The disk is nearly full."}', {}, "disk is nearly full"),
        (301, "", {"Location": "https://127.0.0.1:1/"}, "redirects to https://127.0.0.1:1/"),
    ],
)
def test_samples_are_kept_unless_the_site_itself_has_them(buffer, status, text, headers, told):
    buffer.add(sample_of())
    said = []
    with answering(status, text, **headers) as url:
        sender = Sender(url, "scm_1", buffer, said.append)
        sender.send_all()
        sender.send_all()
    [once] = said
    assert (told in once, buffer.count()) == (True, 1)


@pytest.mark.parametrize(("token", "told"), [("", "is missing"), ("sc_1", "not a machine's token")])
def test_it_says_where_to_get_a_token(token, told):
    words = ["monitor", "--url", "http://127.0.0.1:1"]
    ended = CliRunner().invoke(main, words, env={TOKEN_VARIABLE: token})
    assert (ended.exit_code, told in ended.stderr, "/machines/" in ended.stderr) == (2, True, True)
