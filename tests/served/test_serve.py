import os
import pty
import signal
import socket
import stat
import subprocess
from pathlib import Path

import pytest

from tests.support.games import random_game
from tests.support.server import COMMAND, Client, Server, clean_environment, is_alive, wait_until


def refusal_of(*flags):
    ended = subprocess.run(
        [*COMMAND, "serve", *map(str, flags)],
        env=clean_environment(),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (ended.returncode, "Traceback" in ended.stderr) == (2, False)
    return ended.stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_leaves_no_process_behind(tmp_path, how):
    with Server(tmp_path) as server:
        client = Client(server.url)
        with client.socket(client.submit("/play/", role="A").url.path) as line:
            line.until()
            wait_until(lambda: len(server.workers()) == 2)
            workers = server.workers() + wait_until(server.pool_processes)
            status = server.stop(how)
    wait_until(lambda: not any(map(is_alive, workers)))
    assert (status, server.log()) == (-how if how == signal.SIGKILL else 0, "")


def test_workers_start_when_they_are_needed(tmp_path):
    def queues():
        return sorted(worker.cmdline()[-1] for worker in server.workers())

    with Server(tmp_path) as server:
        client = Client(server.url)
        wait_until(lambda: client.get("/status.json").is_success)
        assert (queues(), server.pool_processes()) == (["short"], [])
        assert "A worker starts when it is needed" in server.teacher().get("/status/").text
        game = random_game(0, 18, 18, 999)
        run = client.as_a_page("POST", "/api/v1/solutions", json={"game": game.to_json()}).json()
        with client.socket(run["page"]) as socket:
            done = socket.until(lambda message: message["status"] in ("done", "failed"))
        assert queues() == ["long", "long", "short"]
    assert done["display"]["equilibrium_count"] == 41


def test_the_first_start_says_what_to_do_and_keeps_its_data_in_the_users_folder(tmp_path):
    environment = clean_environment(HOME=str(tmp_path), XDG_DATA_HOME=str(tmp_path / "share"))
    command = [*COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            greeting = ""
            while "Ctrl-C" not in greeting and (line := process.stdout.readline()):
                greeting += line
        finally:
            process.terminate()
    assert "is running at http://127.0.0.1:" in greeting
    assert "/setup/" in greeting
    assert "--host 0.0.0.0" in greeting
    folder = Path(greeting.split("Data is kept in ")[1].splitlines()[0])
    assert folder.is_relative_to(tmp_path.resolve())
    assert (folder / "db.sqlite3").exists()
    assert stat.S_IMODE((folder / "secret-key").stat().st_mode) == 0o600


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variables", "flags", "opens"),
    [
        ({"DISPLAY": ":0"}, [], True),
        ({"DISPLAY": ":0"}, ["--no-open"], False),
        ({"DISPLAY": "localhost:10", "SSH_CONNECTION": "a 1 b 22"}, [], False),
    ],
)
def test_started_at_a_desktop_it_opens_the_link_in_a_browser(tmp_path, variables, flags, opens):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.new && mv {opened}.new {opened}')
    browser.chmod(0o700)
    environment = clean_environment(BROWSER=str(browser), SSH_CONNECTION="") | variables
    screen, terminal = pty.openpty()
    command = [*COMMAND, "serve", "--port", "0", "--data-dir", tmp_path, *flags]
    with (
        subprocess.Popen(command, env=environment, stdout=terminal) as process,
        os.fdopen(screen) as shown,
    ):
        os.close(terminal)
        try:
            link = next(line.strip() for line in shown if "/setup/" in line)
            assert Client(link).get(link).is_success
            wait_until(lambda: opened.exists() or not opens)
        finally:
            process.terminate()
    assert (opened.exists() and opened.read_text().strip()) == (opens and link)


def test_a_busy_port_gets_a_clear_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"port {port} is in use" in refusal_of("--port", port, "--data-dir", tmp_path)


def test_a_folder_in_use_gets_a_clear_message(server):
    message = refusal_of("--port", 0, "--data-dir", server.facts["data_dir"])
    assert "another server-sim is already using" in message
    assert Client(server.url).get("/healthz").text == "ok"


def test_a_damaged_database_gets_a_clear_message_and_is_left_alone(tmp_path):
    (tmp_path / "db.sqlite3").write_text("damaged " * 100)
    assert "cannot use the database" in refusal_of("--port", 0, "--data-dir", tmp_path)
    assert (tmp_path / "db.sqlite3").read_text() == "damaged " * 100


def test_an_emptied_database_is_not_taken_for_a_new_installation(tmp_path):
    (tmp_path / "db.sqlite3").touch()
    assert "its data has been lost" in refusal_of("--port", 0, "--data-dir", tmp_path)
    assert (tmp_path / "db.sqlite3").stat().st_size == 0
