"""The scripts are run against a scratch root, and systemd reads what they wrote there."""

import os
import subprocess

import pytest

from server_sim import Server
from server_sim import policies as p
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.deploy import slurm
from server_sim.traces.deploy.linux import RECOMMENDABLE, recipe_for
from tests.support.needs import needs

STAND_INS = """
sudo() {
  case $1 in
    mkdir) mkdir -p "$ROOT$3" ;;
    tee) cat > "$ROOT$2" ;;
    rm) shift 2; for path; do rm -f $ROOT$path; done ;;
    *) echo "$@" ;;
  esac
}
sysctl() { :; }
id() { [ "$2" = ann ] && echo 1234; }
"""


def run(script, root):
    command = ["bash", "-c", STAND_INS + script.replace("user-*", "user-\\*")]
    environment = {"PATH": os.environ["PATH"], "ROOT": str(root)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def as_systemd_reads(root, uid):
    ended = subprocess.run(
        ["systemd-analyze", "verify", "--man=no", f"user-{uid}.slice"],
        env={
            "PATH": os.environ["PATH"],
            "SYSTEMD_UNIT_PATH": f"{root}/etc/systemd/system:",
            "SYSTEMD_LOG_LEVEL": "debug",
        },
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr
    assert [line for line in ended.stderr.splitlines() if "server-commons.conf:" in line] == []
    return {line.strip() for line in ended.stdout.splitlines()}


@needs("systemd")
@pytest.mark.parametrize(
    ("policies", "expected"),
    [
        ([p.FairShare()], ["CPUWeight: 100"]),
        ([p.FairShare(), p.CoreCap(cores=90)], ["CPUWeight: 100", "CPUQuotaPerSecSec: 1min 30s"]),
        ([p.MemoryCap(memory_gb=48)], [f"MemoryMax: {48 * 2**30}"]),
        ([p.ProcessCap(workers=16)], ["TasksMax: 80"]),
        ([p.Reservation(cores=28)], ["AllowedCPUs: 0-99"]),
    ],
    ids=lambda each: "",
)
def test_systemd_takes_the_settings_spares_root_and_forgets_them(tmp_path, policies, expected):
    recipe = recipe_for(policies, 128, ["ann", "gone"])
    assert "systemctl daemon-reload" in run(recipe.apply, tmp_path).stdout
    assert as_systemd_reads(tmp_path, 1234) >= set(expected)
    assert not as_systemd_reads(tmp_path, 0) & set(expected)
    assert all(f"# {line.partition(': ')[2]}\n" in recipe.verify for line in expected)
    run(recipe.undo, tmp_path)
    assert list(tmp_path.rglob("*.conf")) == []


def test_the_lines_for_limits_conf(tmp_path):
    limits = tmp_path / "etc/security/limits.d/50-server-commons.conf"
    run((recipe := recipe_for([p.ProcessCap(workers=16)], 32, [])).apply, tmp_path)
    assert limits.read_text().split() == ["*", "-", "nproc", "80"]
    assert "count every thread" in str(recipe.cautions[0])
    said = run(recipe_for([p.ForcedNice(applies_to="A", nice=5)], 32, ["ann"]).apply, tmp_path)
    assert limits.read_text().split() == ["@heavy-users", "-", "priority", "5"]
    assert said.stdout.splitlines() == [
        "groupadd -f heavy-users",
        "usermod -aG heavy-users ann",
        "sysctl -w kernel.sched_autogroup_enabled=0",
    ]


def test_a_name_that_is_no_login_never_reaches_a_script():
    names = ["ann", "a'; touch x; '", "$(date)", "-G", "two words", "17", "root", "bo\n"]
    names.append("u3fa9c01b2e")
    recipe = recipe_for([p.ForcedNice(applies_to="A")], 32, names)
    assert recipe.apply.startswith("heavy_users='ann'\n")
    assert any("every heavy user’s login" in str(each) for each in recipe.cautions)


@pytest.mark.parametrize("name", [name for name in FAMILIES if name != "linux"])
def test_each_family_has_its_settings_or_says_that_there_are_none(name):
    recipe = recipe_for(FAMILIES[name].policies(Server(cores=32), 4), 32, ["ann"])
    has_settings = name in (*RECOMMENDABLE, "core_cap", "process_cap")
    assert [bool(each) for each in (recipe.apply, recipe.verify, recipe.undo)] == [has_settings] * 3
    assert recipe.cautions


@pytest.mark.parametrize("name", FAMILIES)
def test_slurms_scripts_undo_each_setting_and_take_only_plain_logins(name, tmp_path):
    policies = FAMILIES[name].policies(Server(cores=32), 8)
    recipe = slurm.recipe_for(policies, 32, ["ann", "$(touch owned)"], widest_job=32)
    applied, undone = (run(script, tmp_path).stdout for script in (recipe.apply, recipe.undo))
    assert "owned" not in recipe.apply + recipe.undo
    assert applied.count("modify") == undone.count("modify")
    assert ("add qos" in applied) == ("delete qos" in undone) == ("modify user ann" in applied)
    assert ("sacctmgr" in applied) == ("AccountingStorageEnforce" in recipe.configuration)
    assert ("never starts" in str(recipe.cautions)) == ("TRES" in applied)
