import gzip
import json
import os
import subprocess
import sys

import psutil
import pytest
from click.testing import CliRunner

from games.cli import main
from server_sim.lessons import load_lesson
from server_sim.traces import read_log
from tests.support.logs import TWO_USERS
from tests.support.needs import needs
from tests.support.server import COMMAND, clean_environment

on_linux = needs("Linux")


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "jobs.csv.gz"
    path.write_bytes(gzip.compress((TWO_USERS + "[red]x,2026-03-02,1,0,32\n").encode()))
    return path


def test_json_holds_the_public_keys_and_needs_no_data_folder(log, tmp_path):
    environment = clean_environment(SERVER_SIM_DATA_DIR=str(tmp_path / "data"))
    command = [*COMMAND, "replay", log, "--cores", "16", "--json"]
    found = json.loads(subprocess.check_output(command, env=environment))
    assert (found["jobs_in_file"], found["jobs_used"], found["users"]) == (4, 3, 2)
    assert (found["skipped"], found["heavy_users"]) == ({"a run time of zero": 1}, ["big"])
    by_name = {each["name"]: each for each in found["policies"]}
    assert by_name["linux"]["light_slowdown"] == pytest.approx(4)
    assert by_name["per_user"]["deploy"]["files"][0]["content"] == "[Slice]\nCPUWeight=100\n"
    assert not (tmp_path / "data").exists()


def test_the_text_says_what_was_skipped_what_to_do_and_how_to_undo_it(log):
    said = run("replay", log).stdout
    for part in ("a run time of zero: 1 (first on line 5)", "Recommended: Fair share", "# Undo"):
        assert part in said
    assert "TasksMax=" in run("replay", log, "--policy", "linux", "--deploy", "process_cap").stdout


def test_the_sample_becomes_a_lesson(tmp_path):
    ended = run("replay", "--sample", "--policy", "linux", "--lesson", tmp_path / "ours.json")
    assert (ended.exit_code, load_lesson(tmp_path / "ours.json").rules.server.cores) == (0, 32)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cores", "0"], "--cores: must be at least 1"),
        (["--columns", "a,b"], "--columns: 2 names are given, but the file has 5 columns"),
        (["--columns", "coers=3"], "did you mean “cores”?"),
        (["--policy", "nothing"], "must be one of linux, per_user"),
        (["--policy", "memory_cap"], "needs --memory-gb"),
        (["--sample"], "Give a LOG, or --sample"),
    ],
)
def test_bad_input_exits_2_with_its_cause(log, flags, message):
    ended = run("replay", log, *flags)
    assert (ended.exit_code, ended.stdout) == (2, "")
    assert message in ended.stderr


@pytest.mark.slow
@on_linux
def test_a_recording_holds_busy_workers_under_a_code_and_can_be_continued(tmp_path):
    # No server that another test starts runs anything at nice 2.
    path, loop = tmp_path / "usage.csv", "import os\nos.nice(2 - os.nice(0))\nwhile True: 'secret'"
    command = [*COMMAND, "record", path, "--interval", "0.5", "--duration", "1", "--hash-names"]
    # In a session of its own, so that it gets a share however busy the other tests are.
    busy = [subprocess.Popen([sys.executable, "-c", loop], start_new_session=True) for _ in "ab"]
    try:
        for _time in range(2):
            subprocess.run(command, check=True, capture_output=True)
    finally:
        for process in busy:
            process.kill()
            process.wait()
    log, text = read_log(path), path.read_text()
    assert (log.account.format, log.account.cores) == ("record", os.cpu_count())
    assert log.cores[log.nice == 2].max() == pytest.approx(2, abs=0.5)
    assert len({log.names[user] for user in log.user[log.nice == 2]}) == 1
    assert "secret" not in text
    assert psutil.Process().username() not in text
    assert (text.count("cpu_seconds"), path.stat().st_mode & 0o777) == (1, 0o600)
    assert "begun with --hash-names" in run("record", path).stderr


def test_recording_never_writes_to_another_file(log):
    before = log.read_bytes()
    assert (run("record", log).exit_code, log.read_bytes()) == (2, before)


@pytest.mark.slow
@on_linux
def test_calibrating_finds_that_workers_count_within_a_login_and_leaves_no_loop_behind():
    before = set(psutil.Process().children(recursive=True))
    found = json.loads(run("calibrate", "--seconds", 0.4, "--json").stdout)
    assert found["scheduler_within_a_login"] == "linux"
    assert found["mixes"][1]["predicted"] == {"linux": 0.25, "per_user": 0.5}
    assert set(psutil.Process().children(recursive=True)) <= before


def test_an_own_rule_for_a_piped_log_gets_settings_that_are_safe_to_paste():
    words = ["replay", "-", "--policy", "linux", "--try", "core_cap=8", "--deploy-on", "slurm"]
    shown = CliRunner().invoke(main, words, input=TWO_USERS).stdout
    commands = [line for line in shown.partition("\n# ")[2].splitlines() if line[:1] != "#"]
    assert "Your rule: Core cap, 8 cores for each user" in shown
    assert [line.split()[-1] for line in commands if "modify" in line] == ["MaxTRESPerUser=cpu=8"]
