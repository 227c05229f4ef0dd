from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim.machines.accounting import Accounts
from server_sim.machines.processes import Process, Thread


def process(cpu, user="ann", parent=1, reaped=0, at=0, nice=0, **threads):
    return Process(user, parent, nice, cpu, reaped, 0, at, threads=threads)


def used(*tables, cores=64, key="cores"):
    """By user, in each step of ten seconds."""
    accounts, steps = Accounts({(pid, 0): each for pid, each in tables[0].items()}), []
    for table in tables[1:]:
        sums = Counter()
        for each in accounts.advance({(pid, 0): own for pid, own in table.items()}, 10, cores):
            sums[each.process.user] += getattr(each, key)
        steps.append({user: round(total, 6) for user, total in sums.items() if total > 1e-6})
    return steps


def root(reaped, at=10):
    return process(0, "root", parent=0, reaped=reaped, at=at)


def test_threads_that_wait_for_a_core_count_as_workers():
    before = {7: process(100, a=Thread(1), b=Thread(1))}
    after = {7: process(110, at=10, a=Thread(6), b=Thread(6), c=Thread(10))}
    assert used(before, after, key="workers") == [{"ann": 3}]


def test_a_starved_thread_is_a_worker_before_the_kernel_has_added_its_wait_up():
    before, after = ({7: process(100, at=at, a=Thread(1, sleeps=4))} for at in (0, 10))
    assert (used(before, after, key="workers"), used(before, after)) == ([{"ann": 1}], [{}])


def test_a_process_that_is_read_late_does_not_seem_to_use_more():
    assert used({7: process(100)}, {7: process(130, at=15)}) == [{"ann": 2}]


def test_a_child_that_ended_is_counted_once_and_one_never_seen_is_counted_too():
    before = {7: process(1), 8: process(2, parent=7), 9: process(50, parent=8)}
    assert used(before, {7: process(1, reaped=2 + 50 + 4, at=10)}) == [{"ann": 0.4}]


def test_a_number_that_is_used_again_is_a_new_process():
    accounts = Accounts({(7, 0): process(500)})
    [new] = accounts.advance({(7, 99): process(3, "bo")}, 10, 8)
    assert (new.process.user, new.cores) == ("bo", 0.3)


def test_workers_killed_with_their_master_are_not_counted_again_for_pid_1():
    job = {7: process(0), 8: process(5, parent=7), **{n: process(900, parent=8) for n in (9, 10)}}
    after = {1: root(reaped=1800 + 12), 7: process(0, reaped=5, at=10)}
    assert used({1: root(0, at=0), **job}, after) == [{"ann": 1.2}]


def test_time_that_reaches_the_reaper_a_sample_late_is_not_counted_again():
    tables = {1: root(0, at=0), 9: process(900)}, {1: root(0)}, {1: root(903, at=20)}
    assert used(*tables) == [{}, {"ann": 0.3}]


def test_time_that_no_reaper_gets_does_not_hide_later_work():
    tables = [{1: root(0, at=0), 9: process(900)}, {1: root(0)}, {1: root(0, at=20)}]
    assert used(*tables, {1: root(10, at=30)}) == [{}, {}, {"root": 1}]


def test_time_that_cannot_be_is_cut_from_the_reaped_and_not_from_the_running():
    before, after = {1: root(0, at=0), 7: process(0)}, {1: root(5000), 7: process(30, at=10)}
    assert used(before, after, cores=4) == [{"ann": 3, "root": 1}]


@given(st.data())
def test_whoever_dies_and_whoever_reaps_them_all_time_is_counted_once(data):
    count = data.draw(st.integers(2, 12))
    parents = {pid: data.draw(st.integers(1, pid - 1)) for pid in range(2, count + 1)} | {1: 0}
    earlier = {pid: data.draw(st.integers(0, 5000)) for pid in parents}
    since = {pid: data.draw(st.integers(0, 10)) for pid in parents}
    dead = data.draw(st.sets(st.integers(2, count)))
    reaped = Counter()
    for pid in sorted(dead, reverse=True):
        ancestors = [parents[pid]]
        while ancestors[-1] != 1:
            ancestors.append(parents[ancestors[-1]])
        reaped[data.draw(st.sampled_from(ancestors))] += earlier[pid] + since[pid] + reaped[pid]
    before = {pid: process(earlier[pid], parent=parents[pid]) for pid in parents}
    after = {
        pid: process(earlier[pid] + since[pid], parent=parents[pid], reaped=reaped[pid], at=10)
        for pid in parents.keys() - dead
    }
    [found] = used(before, after)
    assert found.get("ann", 0) == pytest.approx(sum(since.values()) / 10, abs=1e-5)
    assert sum(used(before, after, cores=1)[0].values()) <= 1 + 1e-6
