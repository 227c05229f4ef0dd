"""What can be checked without root. `benchmarks.systemd` and `benchmarks.slurm` run the scripts."""

import os
import subprocess
from io import BytesIO

import pytest

from server_sim import Server
from server_sim import policies as p
from server_sim.labs.scoring.kubernetes.configuration import configuration, scripts_with
from server_sim.labs.scoring.simulation.scores import KUBERNETES
from server_sim.traces import read_log, usage_of
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.deploy import recipe as recipes
from server_sim.traces.deploy import slurm
from server_sim.traces.deploy.linux import RECOMMENDABLE, recipe_for
from tests.support.needs import needs

SLURM_CONF = """\
ClusterName=ours
schedulertype = sched/builtin  # Since 2019.
AccountingStorageEnforce=associations
PartitionName=main Nodes=all
PartitionName=main2 Nodes=all
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs calls of the shell functions in a scratch folder, and never as the real root."""
    monkeypatch.setattr(recipes, "SAVED_STATE", str(tmp_path / "saved"))
    (tmp_path / "etc").mkdir()

    def run(step, calls=(), *arguments, system="linux", stand_ins=""):
        script = recipes.scripts_for(system, [], calls, [])[step]
        return subprocess.run(
            ["bash", "-c", f"id() {{ echo 0; }}\n{stand_ins}\n{script}", "script", *arguments],
            cwd=tmp_path / "etc",
            capture_output=True,
            text=True,
            start_new_session=True,
        )

    return run


def state_of(folder):
    return {
        path: (path.is_file() and path.read_text(), path.stat().st_mode)
        for path in folder.rglob("*")
    }


@pytest.fixture
def writing(tmp_path):
    (earlier := tmp_path / "etc/earlier.conf").write_text("ours\n")
    earlier.chmod(0o600)
    return [f"write_file {earlier} one", f"write_file {tmp_path}/etc/new/deep/file.conf two"]


@needs("Linux")
def test_apply_shows_the_changes_and_makes_none_without_a_yes(run, writing, tmp_path):
    before, ended = state_of(tmp_path), run("apply", writing)
    assert "- ours\n    + one" in ended.stdout
    assert "Nothing was changed" in ended.stderr
    assert state_of(tmp_path) == before


@needs("Linux")
def test_undo_restores_earlier_files_with_their_modes_and_removes_new_ones(run, writing, tmp_path):
    before = state_of(tmp_path)
    assert run("apply", writing, "--yes").returncode == 0
    assert (tmp_path / "etc/new/deep/file.conf").read_text() == "two\n"
    assert "in force already" in run("apply", writing, "--yes").stderr
    assert run("undo").returncode == 0
    assert state_of(tmp_path) == before
    assert "nothing to undo" in run("undo").stderr


@needs("Linux")
def test_a_step_that_fails_takes_back_those_before_it(run, writing, tmp_path):
    before, ended = state_of(tmp_path), run("apply", [*writing, "change false :"], "--yes")
    assert "every change was taken back" in ended.stderr
    assert state_of(tmp_path) == before


@needs("Linux")
def test_undo_takes_only_its_own_lines_out_of_slurm_conf(run, tmp_path):
    (conf := tmp_path / "etc/slurm.conf").write_text(SLURM_CONF)
    stand_ins = f"""
        scontrol() {{ printf 'is UP\\nSLURM_CONF = {conf}\\nSchedulerType = sched/builtin\\n'; }}
        systemctl() {{ :; }}; sleep() {{ :; }}; export -f scontrol systemctl sleep"""
    calls = ["cluster=ours", "need_controller", "use_backfilling", "configure PriorityType basic"]
    run("apply", [*calls, "write_configuration"], "--yes", system="slurm", stand_ins=stand_ins)
    settings = [line.partition(" #")[0] for line in conf.read_text().splitlines() if line[0] != "#"]
    assert (settings[1], settings[-1]) == ("SchedulerType=sched/backfill", "PriorityType=basic")
    conf.write_text(conf.read_text() + "MaxJobCount=5\n")
    assert run("undo", system="slurm", stand_ins=stand_ins).returncode == 0
    assert conf.read_text() == SLURM_CONF + "MaxJobCount=5\n"


@pytest.mark.slow
@needs("shellcheck")
def test_shellcheck_finds_no_fault_in_any_shell_function():
    limits = [p.FairShare(), p.CoreCap(cores=4), p.MemoryCap(memory_gb=4), p.ProcessCap(workers=4)]
    steps = slurm.Steps()
    steps.use_backfilling()
    steps.use_fair_share()
    steps.limit_cores("main", 4)
    steps.limit_time("main", 60)
    for scripts in (
        recipe_for(limits, 32, [], "rstudio").scripts,
        recipe_for([p.ForcedNice(applies_to="A"), p.Reservation(cores=2)], 32, ["ann"]).scripts,
        steps.recipe().scripts,
        scripts_with(configuration(KUBERNETES)),
    ):
        for script in scripts.values():
            command = ["shellcheck", "--severity=warning", "-"]
            ended = subprocess.run(command, input=script, capture_output=True, text=True)
            assert ended.returncode == 0, ended.stdout


@needs("systemd")
@pytest.mark.parametrize(
    ("policies", "expected"),
    [
        ([p.FairShare()], ["CPUWeight: 100"]),
        ([p.FairShare(), p.CoreCap(cores=90)], ["CPUWeight: 100", "CPUQuotaPerSecSec: 1min 30s"]),
        ([p.MemoryCap(memory_gb=48)], [f"MemoryMax: {48 * 2**30}", "MemorySwapMax: 0"]),
        ([p.ProcessCap(workers=16)], ["TasksMax: 80"]),
    ],
    ids=lambda each: "",
)
def test_systemd_takes_the_settings(tmp_path, policies, expected):
    [file] = recipe_for(policies, 128, []).files
    (path := tmp_path / file.path.lstrip("/")).parent.mkdir(parents=True)
    path.write_text(file.content)
    ended = subprocess.run(
        ["systemd-analyze", "verify", "--man=no", "user-1234.slice"],
        env={
            "PATH": os.environ["PATH"],
            "SYSTEMD_UNIT_PATH": f"{tmp_path}/etc/systemd/system:",
            "SYSTEMD_LOG_LEVEL": "debug",
        },
        capture_output=True,
        text=True,
    )
    assert "server-commons.conf:" not in ended.stderr
    assert {line.strip() for line in ended.stdout.splitlines()} >= set(expected)


def test_a_name_that_is_no_login_never_reaches_a_script():
    names = ["ann", "a'; touch x; '", "$(date)", "-G", "two words", "17", "root", "bo\n"]
    recipe = recipe_for([p.ForcedNice(applies_to="A")], 32, [*names, "u3fa9c01b2e"])
    assert "\nheavy_users='ann'\n" in recipe.apply
    assert any("lacks some heavy users’ logins" in str(each) for each in recipe.cautions)


@pytest.mark.parametrize("name", ["a'; touch x; '", "$(date)", "-p", "a b", "main\n"])
def test_a_name_that_is_no_partition_never_reaches_a_script(name):
    (steps := slurm.Steps()).limit_cores(name, 4)
    assert steps.recipe().scripts == {}


@pytest.mark.parametrize("name", [name for name in FAMILIES if name != "linux"])
def test_each_family_has_its_settings_or_says_that_there_are_none(name):
    recipe = recipe_for(FAMILIES[name].policies(Server(cores=32), 4), 32, ["ann"])
    has_settings = name in (*RECOMMENDABLE, "core_cap", "process_cap")
    assert list(recipe.scripts) == ["apply", "verify", "undo"] * has_settings
    assert recipe.cautions


def test_slurms_memory_limit_is_sized_from_requests_and_not_from_use():
    table = b"user,submit,cores,runtime,memory_gb,requested_memory_gb\na,0,1,60,2,20\nb,0,1,60,2,20"
    usage = usage_of(read_log(BytesIO(table)))
    recipe = slurm.nearest_recipe([p.MemoryCap(memory_gb=4)], usage)
    assert f"limit_each_user '' mem {40 * 1024}\n" in recipe.apply


@needs("Linux")
def test_undo_never_overwrites_what_has_been_changed_since(run, writing, tmp_path):
    run("apply", writing, "--yes")
    (file := tmp_path / "etc/earlier.conf").write_text("upgraded\n")
    ended = run("undo")
    assert ("changed since Apply" in ended.stdout, file.read_text()) == (True, "upgraded\n")
