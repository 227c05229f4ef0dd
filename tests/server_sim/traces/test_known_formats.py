"""The logs of other queues, samples of processes, and the odd forms of sacct's output."""

import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim import InputError
from tests.support.logs import counted, jobs_in, log_of, read

CASES = Path(__file__).parents[2] / "cases"
SACCT = ["JobID", "JobName", "User", "Submit", "Start", "Elapsed", "NCPUS", "SubmitLine"]
SAVED_AS = {
    "windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "packed": lambda text: gzip.compress(text.encode()),
    "pasted": lambda text: ("\n$ cat the-log\n\n" + text.replace("\n", "  \n\n")).encode(),
}


def real(name):
    return read((CASES / "programs" / name).read_bytes())


def notes_of(log):
    return " ".join(map(str, log.account.notes))


@pytest.mark.parametrize("saving", SAVED_AS)
@pytest.mark.parametrize("kind", ["pbs", "gridengine", "lsf", "slurm-jobcomp", "pidstat", "atop"])
def test_each_reads_alike_however_it_was_saved(kind, saving):
    text = (CASES / f"files/{kind}-1.txt").read_text()
    assert jobs_in(read(SAVED_AS[saving](text))) == jobs_in(read(text))


@pytest.mark.parametrize("kind", ["pbs", "gridengine", "lsf", "slurm-jobcomp"])
def test_a_record_that_is_cut_short_is_reported_with_its_line(kind):
    lines = (CASES / f"files/{kind}-1.txt").read_text().splitlines()
    account = read("\n".join([*lines[:2], lines[2][:70], *lines[3:]])).account
    assert (account.jobs_used, [each.first_line for each in account.skipped]) == (5, [3])


@pytest.mark.parametrize("name", ["atop.txt", "pidstat-hH.txt", "pidstat-plain.txt"])
def test_real_samples_agree_on_the_work_and_on_the_workers_that_wanted_a_core(name):
    log = real(name)
    assert log.work.sum() == pytest.approx(6.46, abs=0.03)
    assert log.cores == pytest.approx([2, 1], abs=0.05)
    assert (log.account.cores, log.account.has_memory) == (2, True)


def test_threads_are_not_counted_beside_their_process():
    assert real("pidstat-threads.txt").cores == pytest.approx([2, 1], abs=0.06)


def test_atop_keeps_nice_and_reads_names_without_brackets():
    log = real("atop-Z.txt")
    assert (log.names, log.nice.tolist()) == (("1001", "1002"), [0, 5])


def test_pidstat_reads_a_twelve_hour_clock_past_midnight_with_decimal_commas():
    heading = "11:58:30 PM   UID  PID  %usr %system  %guest   %CPU   CPU  Command\n"
    rows = (
        f"{at}  1001  7  200,00  0,00  0,00  200,00  1  R\n"
        for at in ("11:59:30 PM", "12:00:30 AM")
    )
    assert jobs_in(read(heading + "".join(rows))) == [("1001", 0, 2, 120)]


def test_one_sample_of_pidstat_is_refused_with_the_command_to_run():
    lines = (CASES / "files/pidstat-1.txt").read_text().splitlines()
    with pytest.raises(InputError, match=r"one sample of pidstat.*pidstat -h -H"):
        read("\n".join(lines[:6]))


@pytest.mark.parametrize("name", ["sacct.json", "sacct-comma.txt", "jobcomp.txt"])
def test_slurms_own_files_agree_on_its_first_job(name):
    log = real(name)
    assert jobs_in(log)[0] == ("ann", 0, 8, 20)
    assert (log.partitions, log.requested_time[0], log.wait[0], log.held[0]) == (
        ("main",),
        300,
        3,
        1,
    )


def test_json_of_a_later_slurm_is_read_on_one_line_and_from_two_dumps():
    def dump(number):
        limit = {"set": True, "infinite": False, "number": 90}
        time = {
            "submission": 1772442000 + number,
            "start": 1772442060,
            "elapsed": 60,
            "limit": limit,
        }
        held = [
            {"type": "cpu", "name": "", "count": 4},
            {"type": "gres", "name": "gpu", "count": 2},
        ]
        job = {"job_id": number, "user": "ann", "time": time, "tres": {"allocated": held}}
        return json.dumps({"meta": "x" * 600_000, "jobs": [job]})

    log = read(dump(1) + dump(2) + dump(2))
    assert (log.gpus.tolist(), log.requested_time.tolist()) == ([2, 2], [5400, 5400])


@pytest.mark.parametrize(
    ("resources", "cores", "gpus"),
    [
        ("exec_host=a/0*16+b/0*16 Resource_List.ncpus=32 Resource_List.ngpus=4", 32, 4),
        ("exec_host=a/3+a/2+b/0 Resource_List.nodes=1:ppn=3 exec_gpus=a-gpu/0+a-gpu/1", 3, 2),
        ("exec_host=a/0-3,8+b/0-15", 21, 0),
    ],
)
def test_pbs_counts_cores_as_each_of_its_kinds_writes_them(resources, cores, gpus):
    rest = f'user=ann account="a b" ctime=1772442000 start=1772442005 {resources} end=1772442065'
    records = [("S", "1"), ("E", "1[]"), ("E", "1[1]")]
    log = read("".join(f"03/02/2026 10:00:05;{kind};{job}.head;{rest}\n" for kind, job in records))
    assert (jobs_in(log), log.gpus.tolist()) == ([("ann", 0, cores, 60)], [gpus])


def test_grid_engine_leaves_out_the_tasks_of_a_parallel_job_and_reads_its_requests():
    line = (CASES / "files/gridengine-1.txt").read_text().splitlines()[0]
    whole = line.replace("0.0:NONE:0.0:NONE", "0.0:-l gpu=2,h_rt=1:30:00 -pe smp 8:0.0:NONE")
    log = read(
        "\n".join(["# Version: 8.1.9", whole, line.replace("0.0:NONE:0.0:0", "0.0:1.n1:0.0:0")])
    )
    assert (log.cores.tolist(), log.gpus.tolist(), log.requested_time.tolist()) == (
        [8],
        [2],
        [5400],
    )


def test_lsf_counts_slots_in_its_short_form():
    line = (CASES / "files/lsf-1.txt").read_text().splitlines()[1]
    assert read(line.replace('2 "n1" "n1"', '2 "16*n1" "4*n2"')).cores.tolist() == [20]


@pytest.mark.parametrize(
    ("heading", "cell", "gpus"),
    [
        ("AllocTRES", "cpu=2,gres/gpu:a100=8,gres/gpu=8,gres/gpumem=9G", 8),
        ("AllocTRES", "cpu=2,gres/gpu:a100=2,gres/gpu:t4=1", 3),
        ("AllocTRES", "cpu=2,gres/gpuutil=90", 0),
        ("AllocGRES", "gpu:1080ti:4", 4),
        ("GPUs", "2", 2),
        ("GPU hours", "200", 0),
    ],
)
def test_gpus_are_read_in_each_spelling(heading, cell, gpus):
    assert read(f"user|submit|cores|runtime|{heading}\nann|0|2|600|{cell}").gpus.tolist() == [gpus]


def test_a_user_with_most_of_the_gpus_is_heavy_on_few_cores():
    jobs = [("cpu", 0, 64, 600, 0), ("gpu", 0, 2, 600, 8), ("small", 0, 4, 600, 1)]
    assert log_of(jobs, "user,submit,cores,runtime,gpus").is_heavy.tolist() == [True, True, False]


@given(
    delimiter=st.sampled_from(["|", "^|^", "@", "~~", ";", "\t", "#!#"]),
    names=st.lists(st.text("ab |&", min_size=1, max_size=6), min_size=2, max_size=2),
)
def test_any_delimiter_and_any_job_name_give_the_same_jobs(delimiter, names):
    def row(number, name):
        return [
            str(number),
            name,
            "ann",
            f"2026-03-02T09:00:0{number}",
            "2026-03-02T09:01:00",
            "00:10:00",
            "4",
            name,
        ]

    rows = [SACCT, row(0, "x"), *(row(at, name) for at, name in enumerate(names, 1))]
    log = read("\n".join(map(delimiter.join, rows)))
    assert jobs_in(log) == [("ann", at, 4, 600) for at in range(3)]


def test_a_delimiter_that_is_inside_the_times_is_refused():
    row = ["1", "x", "ann", "2026-03-02T09:00:00", "2026-03-02T09:01:00", "00:10:00", "4", "x"]
    with pytest.raises(InputError, match="sacct -a -X -P"):
        read("\n".join(map(":".join, [SACCT, row, row])))


def test_steps_are_found_even_if_the_first_is_far_down():
    jobs = [(n, "ann", n, n + 600, 2) for n in range(500)] + [("499.batch", "", 499, 1099, 2)]
    account = log_of(jobs, "JobID,User,Start,End,NCPUS").account
    assert (account.jobs_used, counted(account.other_rows)) == (500, {"a step of a job": 1})


@pytest.mark.parametrize("whole", [[(1, 0, 90, 1)], []], ids=["with its whole", "parts alone"])
def test_the_parts_of_a_job_in_swf_are_one_job(whole):
    lines = [*whole, (1, 0, 60, 2), (1, -1, 30, 3), (2, 10, 50, 1)]
    text = "\n".join(
        f"{n} {at} 0 {run} 4 -1 -1 4 99 -1 {status} 7 -1 -1 -1 -1 -1 -1"
        for n, at, run, status in lines
    )
    assert jobs_in(read(text)) == [("7", 0, 4, 90), ("7", 10, 4, 50)]


def test_a_raw_trace_of_nextflow_is_in_milliseconds():
    text = "task_id\tsubmit\tduration\trealtime\tcpus\n1\t1772442000000\t900000\t600000\t4"
    assert read(text).runtime.tolist() == [600]


def test_a_bare_run_time_is_said_to_be_seconds_and_asked_about_if_that_is_implausible():
    in_hours = [("ann", f"2026-03-{day:02} 09:00", 16, 6.5) for day in range(1, 20)]
    with pytest.raises(InputError, match="time_unit: the times in “runtime” have no unit"):
        log_of(in_hours)
    assert not notes_of(log_of(in_hours, "user,submit,cores,runtime_hours"))
    assert "read as seconds" in notes_of(log_of([(*job[:3], 7200) for job in in_hours]))


def test_cpu_time_that_is_taken_for_cores_is_pointed_out():
    log = log_of([("ann", 0, 1296.5, 180), ("bo", 9, 162.25, 90)], "user,submit,cpu,runtime_s")
    assert "not CPU time" in notes_of(log)


def test_dates_with_no_year_are_pointed_out_and_get_no_weekday():
    log = log_of([("ann", "2 Mar 09:00", 2, 600)])
    assert (log.origin, "no year" in notes_of(log)) == (None, True)


def test_what_the_refusal_tells_a_condor_site_to_run_is_read():
    text = "Owner QDate JobStartDate RemoteWallClockTime RequestCpus RequestGpus\n"
    log = read(
        text + "ann 1772442000 1772442005 3600.0 8 undefined\nbo 1772442010 1772442015 60.0 1 2"
    )
    assert (jobs_in(log), log.gpus.tolist()) == ([("ann", 0, 8, 3600), ("bo", 10, 1, 60)], [0, 2])


@pytest.mark.parametrize(
    "text",
    [
        "task_id,user,submit,cores,duration\n1,ann,0,2,3600\n2,ann,0,2,7200",
        "user,process,submit,cores,runtime_s\nann,align,0,2,3600\nann,align,0,2,7200",
        "Job-Log-Export\nUser,Submit-Time,Cores,Runtime\nann,0,2,3600\nann,0,2,7200",
        "user,submit,cores,Hours,GPU (GB)\nann,0,2,1,16\nann,0,2,2,16",
        "user,submit,cores,runtime_s,gpu\nann,0,2,3600,4090\nann,0,2,7200,4090",
    ],
)
def test_a_plain_table_that_only_resembles_another_format_is_read_plainly(text):
    log = read(text)
    assert (jobs_in(log), log.gpus.any()) == ([("ann", 0, 2, 3600), ("ann", 0, 2, 7200)], False)


@pytest.mark.parametrize("kind", ["pbs", "gridengine", "lsf", "slurm-jobcomp"])
def test_a_job_that_two_files_both_hold_counts_once(kind):
    account = read((CASES / f"files/{kind}-1.txt").read_text() * 2).account
    assert (account.jobs_used, counted(account.skipped)) == (6, {"listed twice": 6})


def test_one_short_job_on_a_gpu_makes_nobody_heavy():
    jobs = [("cpu", 0, 64, 900_000, 0), ("gpu", 0, 1, 60, 1)]
    assert log_of(jobs, "user,submit,cores,runtime,gpus").is_heavy.tolist() == [True, False]
