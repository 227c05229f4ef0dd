"""Trees of files as Linux has them. `benchmarks/monitor_service.py` meets real ones."""

import math
from types import SimpleNamespace

import pytest

from server_sim.machines import memory
from server_sim.machines.cgroups import Cgroups
from server_sim.machines.processes import GB, Process

SLICE = "user.slice/user-1000.slice"
LOGIN = f"0::/{SLICE}/session-3.scope"


@pytest.fixture
def tree(tmp_path):
    def tree(own, files, autogroups="1"):
        named = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
        named |= {"proc/self/cgroup": own, "proc/sys/kernel/sched_autogroup_enabled": autogroups}
        for name, text in named.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return Cgroups(tmp_path)

    return tree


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


def test_another_platform_has_no_limits_and_no_known_sharing(tmp_path):
    cgroups = Cgroups(tmp_path)
    assert (cgroups.of_this_process(), cgroups.sharing()) == ((math.inf,) * 3, "unknown")


@pytest.mark.parametrize(("uid", "used_gb", "held_gb"), [(1000, 60, 11), (None, 20, 20)])
def test_memory_that_cannot_be_measured_is_no_more_than_its_slice_or_the_machine_holds(
    tree, monkeypatch, uid, used_gb, held_gb
):
    monkeypatch.setattr(memory, "proportional_gb", lambda _pid: None)
    monkeypatch.setattr(memory.MemoryMeter, "_slice_of", lambda _meter, _pid: uid)
    meter = memory.MemoryMeter(tree(LOGIN, {f"{SLICE}/memory.stat": f"anon {11 * GB}"}))
    workers = {(pid, 0): Process("ann", 1, 0, 0, 0, 10, 0) for pid in range(2, 10)}
    held = meter.read(workers, used_gb, budget_seconds=10).values()
    assert sum(each.gb for each in held) == pytest.approx(held_gb)
    assert not any(each.is_exact for each in held)


def test_measuring_huge_workers_keeps_to_its_budget_and_one_stands_for_its_siblings(
    tree, monkeypatch
):
    measured = []
    monkeypatch.setattr(memory, "proportional_gb", lambda pid: measured.append(pid) or 5)
    monkeypatch.setattr(memory, "time", SimpleNamespace(thread_time=lambda: 0.4 * len(measured)))
    meter = memory.MemoryMeter(tree(LOGIN, {}))
    workers = {(pid, 0): Process("ann", 1, 0, 0, 0, 40, 0) for pid in range(2, 10)}
    for _sample in range(30):
        held = meter.read(workers, used_gb=500, budget_seconds=0.015).values()
    assert (len(measured), sum(each.gb for each in held)) == (1, 40)
