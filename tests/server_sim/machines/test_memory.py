from types import SimpleNamespace

import pytest

from server_sim.machines import memory
from server_sim.machines.processes import GB, Process
from tests.server_sim.machines.test_cgroups import LOGIN, SLICE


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


def family(user, master, forks, gb):
    table = {(master, 0): Process(user, 1, 0, 0, 0, gb, 0)}
    pids = range(master + 1, master + 1 + forks)
    return table | {(pid, 0): Process(user, master, 0, 0, 0, gb, 0, is_a_fork=True) for pid in pids}


def test_one_users_many_forks_take_no_memory_from_another_user(tree, monkeypatch):
    monkeypatch.setattr(memory, "proportional_gb", lambda _pid: None)
    monkeypatch.setattr(memory.MemoryMeter, "_slice_of", lambda _meter, _pid: None)
    bo = family("bo", 900, 0, 50) | family("bo", 901, 0, 50)
    held = memory.MemoryMeter(tree(LOGIN, {})).read(family("ann", 100, 60, 10) | bo, 125, 10)
    assert sum(held[key].gb for key in bo) == 100
    assert sum(each.gb for each in held.values()) == pytest.approx(125)


@pytest.mark.parametrize(("before", "after"), [(0, 7), (7, 0)])
def test_a_measurement_is_not_trusted_after_a_fork_or_its_end(tree, monkeypatch, before, after):
    monkeypatch.setattr(memory, "proportional_gb", lambda _pid: 8 / (1 + before))
    meter = memory.MemoryMeter(tree(LOGIN, {}))
    assert meter.read(family("ann", 100, before, 8), 8, budget_seconds=1)[100, 0].is_exact
    held = meter.read(family("ann", 100, after, 8), 8, budget_seconds=-1).values()
    assert sum(each.gb for each in held) == pytest.approx(8)
    assert not any(each.is_exact for each in held)
