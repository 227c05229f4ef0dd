"""Trees of files as Linux has them. `benchmarks/monitor_service.py` meets real ones."""

import math

import pytest

from server_sim.machines.cgroups import Cgroups
from server_sim.machines.processes import GB

SLICE = "user.slice/user-1000.slice"
LOGIN = f"0::/{SLICE}/session-3.scope"


def test_the_tightest_limit_above_a_process_holds_and_cached_files_are_free(tree):
    cgroups = tree(
        LOGIN,
        {
            "user.slice/cpu.max": "800000 100000",
            f"{SLICE}/cpu.max": "250000 100000",
            f"{SLICE}/session-3.scope/cpu.max": "max 100000",
            f"{SLICE}/memory.max": 16 * GB,
            f"{SLICE}/memory.high": "max",
            f"{SLICE}/memory.current": 10 * GB,
            f"{SLICE}/memory.stat": f"anon {4 * GB}\ninactive_file {5 * GB}\nactive_file {GB}",
        },
    )
    assert cgroups.of_this_process() == (2.5, 16, 12)
    assert cgroups.quota_of("self") == 2.5
    assert cgroups.of_the_machine() == (math.inf,) * 3


def test_a_container_of_version_1_is_the_machine(tree):
    files = {"cpu/cpu.cfs_quota_us": 400000, "cpu/cpu.cfs_period_us": 100000, "cpu/cpu.shares": 2}
    files |= {"memory/memory.limit_in_bytes": 8 * GB, "memory/memory.usage_in_bytes": GB}
    files["cpuset/cpuset.effective_cpus"] = "0-1,6"
    cgroups = tree("5:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n0::/", files)
    assert (cgroups.of_the_machine(), cgroups.sharing()) == ((3, 8, 7), "workers")


@pytest.mark.parametrize(
    ("own", "files", "autogroups", "sharing"),
    [
        (LOGIN, [], "1", "logins"),
        (LOGIN, [], "0", "workers"),
        (LOGIN, ["user.slice/cpu.weight"], "1", "workers"),
        (LOGIN, ["user.slice/cpu.weight", f"{SLICE}/cpu.weight"], "1", "users"),
        ("0::/system.slice/site.service", [f"{SLICE}/cpu.weight"], "1", "users"),
        ("0::/jupyter-ann.service", ["jupyter-ann.service/cpu.weight"], "0", "users"),
        ("1:cpu:/", ["cpu/cpu.shares", "cpu/release_agent"], "1", "logins"),
        (f"1:cpu:/{SLICE}", [f"cpu/{SLICE}/cpu.shares"], "1", "users"),
    ],
)
def test_it_knows_among_whom_the_cores_are_divided(tree, own, files, autogroups, sharing):
    assert tree(own, dict.fromkeys(files, 100), autogroups).sharing() == sharing


def test_a_container_counts_only_its_own_kills(tree, tmp_path):
    host = tree("0::/", {})
    (tmp_path / "proc/vmstat").write_text("oom_kill 9\n")
    assert host.oom_kills() == 9
    assert tree("0::/", {"memory.events": "oom 3\noom_kill 2"}).oom_kills() == 2


def test_another_platform_has_no_limits_and_no_known_sharing(tmp_path):
    cgroups = Cgroups(tmp_path)
    assert (cgroups.of_this_process(), cgroups.sharing()) == ((math.inf,) * 3, "unknown")
