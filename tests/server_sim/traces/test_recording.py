import pytest

from server_sim import Scheduler
from server_sim.machines.recording import COLUMNS, HEADER
from server_sim.traces.calibration import Mix, Party, predicted_share
from tests.support.logs import counted, jobs_in, read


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


def recording_of(*samples):
    rows = [f"{time},30,{user},0,{cpu / 30},{cpu},1,8,64" for time, user, cpu in samples]
    return read("\n".join([HEADER, ",".join(COLUMNS), *rows]))


def test_a_killed_job_that_an_old_recording_counted_again_is_skipped_and_flagged():
    log = recording_of((0, "ann", 240), (30, "ann", 100), (30, "root", 86_400), (60, "bo", 30))
    assert log.names == ("ann", "bo")
    assert counted(log.account.skipped) == {"more CPU time than the server has": 1}
    assert "than the server’s cores can give: 1." in str(log.account.notes[0])


def test_a_sample_that_is_somewhat_too_full_is_flagged_and_loses_no_user():
    log = recording_of((0, "ann", 230), (0, "bo", 40), (30, "ann", 245))
    assert (log.names, log.account.skipped) == (("ann", "bo"), [])
    assert "can give: 1." in str(log.account.notes[0])


def test_what_the_engine_predicts_of_a_mix():
    mix = Mix(Party(1), Party(69, 19), 1, 1)
    assert predicted_share(mix, Scheduler.LINUX) == pytest.approx(1024 / (1024 + 69 * 15))
    assert predicted_share(mix, Scheduler.PER_USER) == pytest.approx(0.5)
