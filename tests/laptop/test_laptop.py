"""What a teacher does on a laptop. These tests run on Windows and macOS too, with no browser."""

import gzip
import json
import socket
import struct
import subprocess
from io import BytesIO

import openpyxl
import psutil
import pytest

from tests.support.needs import ROOT
from tests.support.server import COMMAND, Client, Server, clean_environment, is_alive, wait_until
from tests.support.smoke import play_a_round

pytestmark = [pytest.mark.served, pytest.mark.slow]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "Søren Ørsted’s 课程 #1, 100%").mkdir()
    return folder


def run(folder, *words, **variables):
    ended = subprocess.run(
        [*COMMAND, *map(str, words)],
        cwd=folder,
        env=clean_environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def test_a_class_plays_to_its_debrief_and_ctrl_c_stops_everything(folder):
    with Server(folder) as server:
        teacher = server.teacher()
        console = play_a_round(server, teacher, "Søren 🦦")
        wait_until(lambda: "data-pending" not in teacher.get(f"{console}debrief/").text, 180)
        assert "Søren 🦦" in teacher.get(f"{console}moves.csv").text
        workbook = openpyxl.load_workbook(BytesIO(teacher.get(f"{console}all.xlsx").content))
        assert "moves" in workbook.sheetnames
        children = psutil.Process(server.process.pid).children(recursive=True)
        assert server.stop() == 0
    wait_until(lambda: not any(map(is_alive, children)))
    assert server.log() == ""


def test_the_workers_end_with_a_server_that_is_killed(folder):
    with Server(folder) as server:
        wait_until(lambda: Client(server.url).get("/status.json").is_success, 120)
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        wait_until(lambda: not any(map(is_alive, children)))
    assert children


def test_phones_that_hang_up_while_connecting_do_not_close_the_port(folder):
    with Server(folder) as server:
        client = Client(server.url)
        for _phone in range(300):
            with socket.create_connection(("127.0.0.1", client.base_url.port)) as line:
                size = len(line.getsockopt(socket.SOL_SOCKET, socket.SO_LINGER, 8))
                at_once = struct.pack("hh" if size == 4 else "ii", 1, 0)
                line.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, at_once)
        assert client.get("/healthz").text == "ok"
    assert server.log() == ""


def test_an_old_backup_is_restored_and_saved_again(folder):
    old = gzip.decompress((ROOT / "tests/released/0.1.0/database.backup.gz").read_bytes())
    (folder / "før.backup").write_bytes(old)
    restored = json.loads(run(folder, "restore", "før.backup", "--data-dir", "dåta", "--json"))
    saved = json.loads(run(folder, "backup", "nu.backup", "--data-dir", "dåta", "--json"))
    assert saved["moves"] == restored["moves"] > 0
    assert list(folder.rglob(".server-sim-*")) == []


def test_a_rehearsal_removes_its_scratch_folder(folder):
    scratch = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))
    flags = ["--players", 7, "--spread", 0.2, "--rounds", 2, "--json"]
    assert json.loads(run(folder, "rehearse", *flags, **scratch))["moves_stored"] == 14
    assert list(folder.iterdir()) == []


def test_the_scripts_for_a_linux_server_have_its_line_ends(folder):
    run(
        folder,
        "replay",
        "--sample",
        "--policy",
        "per_user",
        "--deploy",
        "per_user",
        "--scripts",
        "til søren",
    )
    script = (folder / "til søren/apply.sh").read_bytes()
    assert (script.startswith(b"#!"), b"\r" in script) == (True, False)


@pytest.mark.parametrize(
    "words",
    [("simulate", ROOT / "examples/two-users.yaml"), ("solve", "b-needs"), ("lessons",)],
    ids=lambda words: words[0],
)
def test_a_commands_json_can_be_redirected_to_a_file(folder, words):
    assert json.loads(run(folder, *words, "--json").decode("utf-8"))
