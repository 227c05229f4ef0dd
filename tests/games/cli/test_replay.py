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
from tests.support.queue_logs import CHANGED_ON, queue_log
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
    for part in (
        "a run time of zero: 1 (first on line 5)",
        "Best for this short log: Fair share",
        "--scripts",
    ):
        assert part in said
    assert "# Undo" in run("replay", log, "--deploy", "Fair share").stdout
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
        (["--partition", "gpu"], "write NAME=CORES"),
        (["--partition", "gpu=none"], "--partition"),
        (["--policy", "easy", "--deploy", "per_user"], "is a rule for a server with no queue"),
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
    assert "    limit_each_user '' cpu 8" in commands
    assert "    undo" not in commands


def test_scripts_are_written_as_files_and_never_over_others(log, tmp_path):
    assert (
        run("replay", log, "--scripts", tmp_path / "rule", "--deploy-on", "rstudio").exit_code == 0
    )
    assert "rstudio-server.service" in (tmp_path / "rule/apply.sh").read_text()
    assert "apply.sh: exists" in run("replay", log, "--scripts", tmp_path / "rule").stderr


@pytest.fixture
def cluster(tmp_path):
    (path := tmp_path / "sacct.txt").write_text(queue_log(then="fair_share"))
    return path


def test_the_model_follows_the_log_unless_a_rule_implies_the_other_and_the_keys_stay(cluster):
    queue, sharing = (
        json.loads(run("replay", cluster, "--json", *flags).stdout)
        for flags in (["--partition", "gpu=32:8"], ["--policy", "linux"])
    )
    assert (queue["model"], sharing["model"], queue["cores"]) == ("queue", "sharing", 96)
    assert queue.keys() == sharing.keys()
    rows = {each["name"]: each for each in queue["policies"]}
    assert rows["easy"].keys() == sharing["policies"][0].keys()
    assert rows["fcfs"]["mean_wait"] >= rows["easy"]["mean_wait"] > 0
    assert rows["easy"]["bounded_slowdown"] > 1


def test_the_terminal_shows_the_logged_waits_first_and_rules_by_their_titles(cluster, tmp_path):
    (file := tmp_path / "now.txt").write_text("SchedulerType = sched/builtin")
    said = run("replay", cluster, "--scontrol", file, "--policy", "easy+fair_share").stdout
    assert said.index("In the log") < said.index("Fair share with backfilling")
    assert ("no backfilling" in said, "easy" in said) == (True, False)


def test_did_it_work_takes_a_date_or_a_later_log(cluster, tmp_path):
    header, *rows = cluster.read_text().splitlines()
    for name, is_later in (("before", False), ("after", True)):
        own = (row for row in rows if (row.split("|")[3] >= CHANGED_ON) == is_later)
        (tmp_path / name).write_text("\n".join([header, *own]))
    rule = "--rule", "easy+fair_share", "--json"
    split, two = (
        json.loads(run("did-it-work", *words, *rule).stdout)["groups"]["light"]
        for words in ([cluster, "--on", CHANGED_ON], [tmp_path / "before", tmp_path / "after"])
    )
    assert (split["outcome"], two["outcome"], split["observed"]) == (
        "better",
        "better",
        two["observed"],
    )
    assert "Give --on DATE" in run("did-it-work", cluster, *rule).stderr
