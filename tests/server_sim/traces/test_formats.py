"""SWF and sacct."""

import numpy as np
import pytest

from server_sim import InputError
from server_sim.traces import ReadOptions, read_log
from tests.support.logs import (
    AWS_COLUMNS,
    PUBLIC_LOGS,
    counted,
    jobs_in,
    log_of,
    needs_public_logs,
    read,
)

SACCT = """\
JobID|JobName|User|Submit|Start|End|Elapsed|NCPUS|NNodes|ReqMem|MaxRSS|Timelimit|State
101|a|b "c|ann|2026-03-02T09:00:00|2026-03-02T09:10:00|Unknown|1-02:00:00|8|2|1.50Tn||UNLIMITED|RUNNING
102_4|fit|bo|2026-03-02T09:01:00|2026-03-02T09:01:00|2026-03-02T09:06:30|05:30|4|1|2Gc||30:00|CANCELLED by 7
102_[5-9]|fit|bo|2026-03-02T09:01:00|Unknown|Unknown|00:00:00|4|1|2Gc||30:00|PENDING
103|x|bo|2026-03-02T09:02:00|None|2026-03-02T09:03:00|00:00:00|1|1|0n||Partition_Limit|CANCELLED
104|mpi|ann|2026-03-02T09:03:00|2026-03-02T09:03:00|2026-03-02T10:03:00|01:00:00|2K|16|0n||2-00:00:00|FAILED
104.batch|batch||2026-03-02T09:03:00|2026-03-02T09:03:00|2026-03-02T10:03:00|01:00:00|128|1||1048576K||FAILED
104.extern|extern||2026-03-02T09:03:00|2026-03-02T09:03:00|2026-03-02T10:03:00|01:00:00|2K|16||0||COMPLETED
104.0|srun||2026-03-02T09:03:01|2026-03-02T09:03:01|2026-03-02T10:03:00|00:59:59|2K|16||3072M||FAILED
"""
JOBS = [("ann", 0, 8, 93600), ("bo", 60, 4, 330), ("ann", 180, 2048, 3600)]


def as_fixed_width(text):
    rows = [line.split("|") for line in text.replace('a|b "c', "a b c").splitlines()]
    widths = [9, 10, 9, 19, 19, 19, 10, 10, 8, 10, 10, 10, 10]
    rows.insert(1, ["-" * width for width in widths])

    def cell(text, width):
        return (text if len(text) <= width else text[: width - 1] + "+").rjust(width) + " "

    return "".join("".join(map(cell, row, widths)) + "\n" for row in rows)


FORMS = {"-P": SACCT, "-p": SACCT.replace("\n", "|\n"), "table": as_fixed_width(SACCT)}


@pytest.mark.parametrize("form", FORMS)
def test_sacct_in_each_of_its_forms(form):
    log = read(FORMS[form])
    account = log.account
    assert (account.format, jobs_in(log)) == ("sacct", JOBS)
    assert log.memory_gb.tolist() == [2 * 1536, 4 * 2, 3]
    assert np.nan_to_num(log.requested_time).tolist() == [0, 1800, 172800]
    assert counted(account.skipped) == {"never started": 2}
    assert counted(account.other_rows) == {"a step of a job": 3}
    assert (account.rows_in_file, account.jobs_in_file, account.cores) == (8, 5, 2056)


@pytest.mark.parametrize("form", ["-P", "-p"])
def test_sacct_with_no_header_asks_and_then_reads(form):
    header, _break, rows = FORMS[form].partition("\n")
    with pytest.raises(InputError, match="columns: there is no header"):
        read(rows)
    assert jobs_in(read(rows, columns=header.strip("|").replace("|", ","))) == JOBS


def test_steps_are_no_jobs_even_if_their_column_is_left_unnamed():
    rows = SACCT.split("\n", 2)[2]
    assert jobs_in(read(rows, columns="user=3,submit=4,runtime=7,cores=8"))[1:] == [
        ("ann", 120, 2048, 3600)
    ]


def test_job_numbers_that_a_spreadsheet_gave_decimals_are_no_steps():
    log = read("JobID,User,Submit,NCPUS,Elapsed\n1.0,a,0,1,5\n9.7E+05,a,0,1,5\n9.7E+05,a,0,1,5\n")
    assert log.account.jobs_used == 3


def test_with_no_job_numbers_a_row_with_no_user_is_a_step():
    log = read("User|Submit|Elapsed|NCPUS|MaxRSS\na|0|10:00|4|\n|0|10:00|4|2G\nb|9|10:00|4|\n")
    assert (log.names, log.memory_gb.tolist()) == (("a", "b"), [2, 0])


def test_of_dumps_that_overlap_each_job_counts_once_at_its_longest():
    log = read(SACCT + SACCT.replace("1-02:00:00", "1-03:00:00"))
    assert sorted(jobs_in(log)) == sorted([("ann", 0, 8, 97200), *JOBS[1:]])
    assert counted(log.account.skipped) == {"listed twice": 5, "never started": 2}


def test_saccts_default_columns_get_the_command_that_gives_the_right_ones():
    default = "JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n1|a|b|c|4|FAILED|1:0\n"
    with pytest.raises(InputError, match=r"no column holds submit, runtime.* sacct -a"):
        read(default)


def test_swf():
    log = read(
        "; MaxProcs: 64\n; UnixStartTime: 1000000000\n; TimeZone: 3600\n;\n"
        "1 10 5 100  4 -1 262144 8 200 -1 1 7 1 -1 -1 -1 -1 -1\n"
        "2 20 0  50 -1 -1     -1 2  -1 -1 1 9 1 -1 -1 -1 -1 -1\n"
        "3 30 0  -1  1 -1     -1 1  -1 -1 5 9 1 -1 -1 -1 -1 -1\n"
        "4 40 0  10  1 -1\n"
    )
    assert (log.account.format, log.account.cores, log.origin) == ("swf", 64, 1000003610)
    assert (jobs_in(log), log.memory_gb.tolist()) == ([("7", 0, 4, 100), ("9", 10, 2, 50)], [1, 0])
    assert counted(log.account.skipped) == {
        "too many or too few cells": 1,
        "no run time that can be read": 1,
    }


@needs_public_logs
@pytest.mark.parametrize(
    ("name", "columns", "jobs", "skipped", "users"),
    [
        ("kth-sp2-1996.swf", "", 28489, 8, 214),
        ("cea-curie-sample.swf", "", 29998, 0, 238),
        ("sacct-xdmod.txt", "", 9904, 419, 18),
        ("sacct-aws-steps.txt", AWS_COLUMNS, 483, 109, 1),
        ("openb_pod_list_default.csv", "", 8152, 897, 1),
    ],
    ids=lambda each: str(each)[:12],
)
def test_the_public_logs(name, columns, jobs, skipped, users):
    log = read_log(PUBLIC_LOGS / name, ReadOptions(columns=columns or ()))
    account = log.account
    assert (account.jobs_in_file, account.jobs_used, account.users) == (jobs, jobs - skipped, users)
    assert log.memory_gb.max() < 1000


@pytest.mark.parametrize("text", ['{\n  "meta": {\n "a": 1, "b": 2, "c": 3}}', '[{"a": 1}]'])
def test_json_is_told_the_command_that_makes_a_table(text):
    with pytest.raises(InputError, match=r"is JSON.*sacct -a -X"):
        read(text)


def test_times_cut_to_minutes_do_not_raise_the_guess_of_cores():
    jobs = [("a", "2026-03-02 09:00", "2026-03-02 09:00", 32, 630)]
    jobs.append(("b", "2026-03-02 09:01", "2026-03-02 09:10", 32, 630))
    assert log_of(jobs, "user,submit,start,cores,runtime").account.cores == 32
