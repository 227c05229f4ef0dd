import pytest

from server_sim import Scheduler
from server_sim.traces.calibration import Mix, Party, predicted_share
from server_sim.traces.recording import COLUMNS, HEADER, Process, Use, hashed, use_between
from tests.support.logs import counted, jobs_in, read


def process(cpu, user="ann", parent=1, nice=0, memory=0.0, read_at=0.0, **waited):
    return Process(user, parent, nice, cpu, memory, waited, read_at)


def test_threads_that_wait_for_a_core_count_as_workers():
    before = {(7, 0): process(100, a=1, b=1), (8, 0): process(5, "idle")}
    after = {
        (7, 0): process(110, memory=2, read_at=10, a=6, b=6, c=10),
        (8, 0): process(5, "idle", read_at=10),
    }
    assert use_between(before, after, 10) == [Use("ann", 0, 3, 10, 2)]


def test_a_process_that_is_read_late_does_not_seem_to_have_more_workers():
    before = {(7, 0): process(100)}
    after = {(7, 0): process(130, read_at=15)}
    assert use_between(before, after, 10) == [Use("ann", 0, 2, 30, 0)]


def test_a_child_that_ended_is_counted_once_and_one_never_seen_is_counted_too():
    before = {(7, 0): process(1), (8, 0): process(2, parent=7), (9, 0): process(50, parent=8)}
    after = {(7, 0): process(1 + 2 + 50 + 4, read_at=10)}
    assert use_between(before, after, 10) == [Use("ann", 0, 0.4, 4, 0)]


def test_a_number_that_is_used_again_is_a_new_process():
    after = {(7, 99): process(3, "bo", nice=19)}
    assert use_between({(7, 0): process(500)}, after, 10) == [Use("bo", 19, 0.3, 3, 0)]


def test_a_hashed_name_depends_on_the_key():
    assert hashed("ann", b"one") == hashed("ann", b"one") != hashed("ann", b"other")


def test_samples_are_joined_into_jobs():
    samples = [
        (0, "ann", 0, 8, 240, 4),
        (0, "bo", 0, 0.02, 0.6, 2),
        (30, "ann", 0, 8, 120, 6),
        (30, "bo", 0, 8, 120, 2),
        (30, "ann", 19, 1, 3, 1),
        (60, "ann", 0, 2, 60, 1),
        (120, "ann", 0, 2, 60, 1),
    ]
    rows = [f"{time},30,{','.join(map(str, rest))},8,64" for time, *rest in samples]
    log = read("\n".join([HEADER, ",".join(COLUMNS), *rows, "150,30,an"]))
    assert jobs_in(log) == [
        ("ann", 0, 8, 45),
        ("bo", 30, 8, 15),
        ("ann", 30, 1, 3),
        ("ann", 60, 2, 30),
        ("ann", 120, 2, 30),
    ]
    account = log.account
    assert (log.nice[2], log.memory_gb[0], account.cores, account.memory_gb) == (19, 6, 8, 64)
    idle = read("\n".join([",".join(COLUMNS), rows[0], "0,30,bo,0,0,0,40,8,64"])).account
    assert (idle.memory_gb, "Idle users hold 40 GB" in str(idle.notes[0])) == (24, True)
    assert counted(account.other_rows) == {
        "a sample of an idle user": 1,
        "a later sample of a job": 1,
    }
    assert (account.format, counted(account.skipped)) == (
        "record",
        {"a sample that cannot be read": 1},
    )


def test_what_the_engine_predicts_of_a_mix():
    mix = Mix(Party(1), Party(69, 19), 1, 1)
    assert predicted_share(mix, Scheduler.LINUX) == pytest.approx(1024 / (1024 + 69 * 15))
    assert predicted_share(mix, Scheduler.PER_USER) == pytest.approx(0.5)
