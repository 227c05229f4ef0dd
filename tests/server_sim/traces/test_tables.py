"""A table of jobs, as people save it."""

import bz2
import gzip
import lzma
import zipfile
from datetime import UTC, datetime, timedelta
from io import BytesIO

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from server_sim import InputError
from server_sim.io.tables import unpacking
from server_sim.io.tables.fields import FIELDS, meaning_of
from server_sim.traces import usage_of
from tests.support.logs import counted, jobs_in, log_of, read

CLEAN = """user,submit,cores,runtime
søren,2026-03-02 09:00:00,4,5400
bo,2026-03-14 13:30:00,1024,90.5
"""
JOBS = [("søren", 0, 4, 5400), ("bo", 12 * 86400 + 16200, 1024, 90.5)]
ORIGIN = datetime(2026, 3, 2, 9, tzinfo=UTC).timestamp()


def changed(*pairs, text=CLEAN):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def dated(first, second):
    return changed("2026-03-02 09:00:00", first, "2026-03-14 13:30:00", second)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(**files):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return file.getvalue()


SHEET = [
    ["Jobs in March"],
    [],
    [None, "User", "Submitted", "CPUs", "Run time"],
    [None, "søren", datetime(2026, 3, 2, 9), 4, timedelta(minutes=90)],  # noqa: DTZ001
    [None, "bo", datetime(2026, 3, 14, 13, 30), 1024.0, 90.5],  # noqa: DTZ001
]
SAVED = {
    "clean": CLEAN,
    "semicolons": changed(",", ";", "90.5", "90,5"),
    "thousands with points": changed(",", ";", "90.5", "90,5", "1024", "1.024", "5400", "5.400"),
    "thousands with commas": changed("1024", '"1,024"', "5400", '"5,400"'),
    "tabs": changed(",", "\t"),
    "aligned": changed(",", "    "),
    "one space": changed(",", " "),
    "markdown": changed("runtime\n", "runtime\n---,---,---,---\n", ",", " | "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "windows": changed("\n", "\r\n").encode("cp1252"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "utf-16": changed(",", "\t").encode("utf-16"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "title and empty rows": "sep=,\nOur jobs, by user,,\n,,,\n" + changed("\n", "\n\n,,,\n"),
    "comments": '# a "quote\n' + changed("bo,", "# more\nbo,"),
    "synonyms": changed(
        "user,submit,cores,runtime", "Owner,Submit Time,# of jobs,NCPUS,Duration (s)"
    ).replace(":00,", ":00,1,"),
    "other order": "runtime,cores,submit,user\n90.5,1024,2026-03-14T13:30,bo\n"
    "5400,4,2026-03-02T09:00,søren",
    "minutes": changed("runtime", "runtime_min", "5400", "90", "90.5", "90.5 s"),
    "a row of units": changed("runtime\n", "runtime\n,,,(min)\n", "5400", "90", "90.5", "90.5 s"),
    "full-width digits": changed("90.5", "９０．５"),
    "clock": changed("5400", "1:30:00", "90.5", "00:01:30.5"),
    "units": changed("5400", "1h 30m", "90.5", "PT1M30.5S"),
    "day first": dated("02/03/2026 09:00", "14/03/2026 13:30"),
    "month first": dated("3/2/26 9:00 AM", "3/14/26 1:30 PM"),
    "danish": dated("02.03.2026 09.00", "14. marts 2026 kl. 13:30"),
    "words": dated("Mon Mar 2 09:00:00 2026", '"March 14, 2026 1:30 pm"'),
    "zones": dated("2026-03-02T09:00:00+01:00", "2026-03-14T12:30:00Z"),
    "compact": dated("20260302090000", "20260314133000"),
    "since 1970": dated("1772442000", "1773495000"),
    "milliseconds": dated("1772442000000", "1773495000000"),
    "spreadsheet days": dated("46083.375", "46095.5625"),
    "date and time apart": changed("submit", "date,time", " ", ","),
    "date and start": changed(" ", ",", "submit", "Date,Start time"),
    "twelve hours apart": changed(
        "submit", "date,time", " 09:00:00", ",9:00 AM", " 13:30:00", ",1:30 PM"
    ),
    "danish time apart": changed(
        "submit", "dato,tidspunkt", " 09:00:00", ",09.00", " 13:30:00", ",13.30"
    ),
    "short years first": dated("26-03-02 09:00", "26-03-14 13:30"),
    "hours by the heading": changed("runtime", "Runtime (hh:mm)", "5400", "1:30", "90.5", "90.5 s"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(log=CLEAN),
    "workbook": workbook(notes=[["Ask the office"]], jobs=SHEET),
    "gzipped workbook": gzip.compress(workbook(jobs=SHEET)),
}


@pytest.mark.parametrize("name", SAVED)
def test_it_reads_like_the_clean_one(name):
    log = read(SAVED[name])
    assert (jobs_in(log), log.origin) == (JOBS, ORIGIN)
    assert (log.account.rows_in_file, log.account.skipped) == (2, [])


@pytest.mark.parametrize(
    ("text", "message", "answer", "last_job"),
    [
        (
            dated("02/03/2026", "02/04/2026"),
            "date_order: line 2: in “02/03/2026” the day or the month",
            {"date_order": "Month first"},
            ("bo", 86400, 1024, 90.5),
        ),
        (
            changed("90.5", "1:30"),
            "time_unit: line 3: “1:30” could be hours and minutes",
            {"time_unit": "hours"},
            (*JOBS[1][:3], 5400),
        ),
        (
            changed(",", ";", "5400", "54", "90.5", "1,500"),
            "decimal_mark: line 3: “1,500” could mean 1500 or 1.500",
            {"decimal_mark": "comma"},
            (*JOBS[1][:3], 1.5),
        ),
        (
            CLEAN.partition("\n")[2],
            "columns: there is no header, so name the 4 columns",
            {"columns": "user,submit,cores,runtime"},
            JOBS[1],
        ),
        (
            changed("cores", "width", "runtime", "length"),
            "columns: no column is known to hold cores, runtime",
            {"columns": "cores=Width,runtime=4"},
            JOBS[1],
        ),
        (
            changed("user,submit,cores,runtime", "wer,wann,kerne,dauer"),
            "The columns are wer, wann, kerne, dauer",
            {"columns": "user,submit,cores,runtime"},
            JOBS[1],
        ),
        (changed("cores", "CPU %"), "to hold cores", {"columns": "cores=3"}, JOBS[1]),
        (
            changed(
                "user",
                "Job ID,user",
                "runtime",
                "Elapsed",
                "søren",
                "1,ø",
                "bo",
                "2,bo",
                "90.5",
                "1:30",
            ),
            "could be hours and minutes",
            {"time_unit": "hours"},
            (*JOBS[1][:3], 5400),
        ),
        (changed("cores", "CPU hours"), "to hold cores", {"columns": "cores=3"}, JOBS[1]),
    ],
)
def test_what_is_open_to_doubt_is_asked_and_then_read(text, message, answer, last_job):
    with pytest.raises(InputError, match=message):
        read(text)
    log = read(text, **answer)
    assert (jobs_in(log)[-1], log.account.jobs_in_file) == (last_job, 2)


def test_every_row_is_used_or_has_a_reason():
    log = read(
        CLEAN
        + "BO,2026-03-15,1,60\n,2026-03-15,1,60\nuser,submit,cores,runtime\nbo,2026-03-15,1,0\n"
        + "bo,2026-03-15,1,-5\nbo,2026-03-15,,60\nbo,soon,1,60\nbo,2026-03-15,1,90,5\n"
        + "bo,1970-01-01,1,60\nbo,2026-03-15,1,1e300\nbo,2026-03-15,1,inf\nTotal,,1030,5670\n"
    )
    account = log.account
    assert counted(account.skipped) == {
        "too many or too few cells": 1,
        "no submit time that can be read": 1,
        "no run time that can be read": 1,
        "a negative run time": 1,
        "a run time of zero": 1,
        "a run time of over two years": 1,
        "no number of cores": 1,
        "submitted decades from the rest": 1,
    }
    assert (account.skipped[1].first_line, account.skipped[1].first_value) == (10, "soon")
    assert counted(account.other_rows) == {"the header again": 1, "a total": 1}
    assert (account.rows_in_file, account.jobs_in_file, account.jobs_used) == (14, 12, 4)
    assert log.names == ("søren", "bo", "unknown")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "is empty"),
        ("user,submit,cores,runtime\n", "has no rows with jobs"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not a text file"),
        (gzip.compress(CLEAN.encode())[:-12], "is damaged or cut short"),
        (zipped(one=CLEAN, other=CLEAN), "several files"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "is an old .xls file"),
        (workbook(march=SHEET, april=SHEET), "both hold such a table"),
        (changed("5400", "long", "90.5", "short"), "line 2 with “long”.*no run time"),
        (CLEAN + '"bo,2026-03-15,1,60\n' + "bo,2026-03-15,1,60\n" * 2, "line 4: a quotation mark"),
        ("x" * 600_000, "line 1 is longer than"),
        ("1," * 400, "more than 300 columns"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "bytes",
)
def test_what_is_no_log_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("limit", "most", "content", "message"),
    [
        ("MAX_BYTES", 10**6, gzip.compress(b"x" * 3 * 10**6), "1 MB when unpacked"),
        ("MAX_BYTES", 10**6, zipped(log="x" * 3 * 10**6), "1 MB when unpacked"),
        ("MAX_WORKBOOK_BYTES", 10_000, workbook(jobs=SHEET), "when unpacked"),
        ("MAX_LINES", 1000, gzip.compress(b"\n" * 1001), "more than 1,000 lines"),
    ],
    ids=["gzip", "zip", "workbook", "lines"],
)
def test_limits_apply_to_what_is_unpacked(monkeypatch, limit, most, content, message):
    monkeypatch.setattr(unpacking, limit, most)
    assert len(content) < 10_000
    with pytest.raises(InputError, match=message):
        read(content)


def test_the_servers_cores_are_guessed_from_what_ran_at_once_or_else_from_the_load():
    jobs = [("a", 0, 8, 100, 0), ("b", 0, 4, 100, 100), ("c", 0, 2, 100, 50)]
    account = log_of(jobs, "user,submit,cores,runtime,wait").account
    assert (account.cores, account.cores_from) == (10, "peak")
    account = log_of([*(job[:4] for job in jobs), ("a", 900, 1, 100)]).account
    assert (account.cores, account.cores_from) == (8, "load")


@pytest.mark.parametrize(
    ("heading", "value"),
    [
        ("memory", "8G"),
        ("memory", 8),
        ("mem", 8192),
        ("RAM (MB)", 8192),
        ("Memory (GB per core)", 4),
    ],
)
def test_memory_is_read_in_its_unit(heading, value):
    assert log_of([("a", 0, 2, 60, value)], f"user,submit,cores,runtime,{heading}").memory_gb == [8]


def test_a_row_that_is_skipped_does_not_give_the_servers_size():
    jobs = [("a", 0, 2, 60, 8, "lots"), ("All", "", 2, 60, 99, 1)]
    account = log_of(jobs, "user,submit,cores,runtime_s,server_cores,memory").account
    assert (account.cores, list(map(str, account.notes))) == (
        8,
        ["Jobs whose memory cannot be read: 1."],
    )


def test_times_of_day_run_past_midnight_and_a_spreadsheets_days_are_days():
    log = log_of([("a", "2026-03-02", "23:00", "01:30", 2)], "user,date,start,end,cores")
    assert log.runtime == [9000]
    assert log_of([("a", 46083.375, 2, 0.0625)]).runtime == [5400]


def test_a_doubtful_run_time_and_a_doubtful_user_are_pointed_out():
    job = ("bio", "2026-03-02 09:00", "2026-03-02 09:10", 2, "48:00:00")
    account = log_of([job], "Group,Start,End,Cores,Walltime").account
    notes = " ".join(map(str, account.notes))
    assert ("“Group” is taken as the user" in notes, "“Walltime” are far" in notes) == (True, True)
    assert not account.has_logins


def test_a_fields_own_name_is_one_of_its_headings():
    assert [meaning_of(name).field for name in FIELDS] == list(FIELDS)


_CELLS = st.sampled_from(
    [
        *("", "a", "1", "0", "-1", "2,5", "1.500", "1e999", "9" * 400, "nan", "1:30", "1-02:03:04"),
        *(
            "2026-01-05",
            "31/02/2026",
            "0001-01-01T00:00+23:00",
            "9999-12-31",
            '"',
            "4Gc",
            "1.batch",
        ),
        *("²", "٣", "1e-9", "5K", "cpu=", "Jan 2026 99:99", "1e15", ".", "#"),
    ]
)
_HEADERS = st.sampled_from(
    [
        "user submit cores runtime memory nice",
        "JobID User Start End NCPUS ReqMem",
        "time interval user workers cpu_seconds server_cores",
    ]
)


@settings(max_examples=300)
@given(
    _HEADERS, st.lists(st.lists(_CELLS, min_size=5, max_size=7), max_size=5), st.sampled_from("|;,")
)
def test_any_cells_give_an_account_that_adds_up_or_a_message(header, rows, separator):
    usable = ["1", "2", "3", "4", "5", "6"]
    try:
        log = read("\n".join(separator.join(row) for row in [header.split(), usable, *rows]))
    except InputError as error:
        message = str(error)
    else:
        account, message = log.account, usage_of(log).model_dump_json()
        assert account.jobs_in_file == account.jobs_used + sum(e.count for e in account.skipped)
        assert account.jobs_used == len(log.user) > 0
    assert message


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_accents_that_first_come_after_a_megabyte_tell_users_apart(encoding):
    rows = ["user,submit,cores,runtime", *["a-plain-user,2026-03-02 09:00:00,1,60"] * 30_000]
    rows += [f"{name},2026-03-03 09:00:00,1,60" for name in ("Søren", "Såren")]
    assert set(read("\n".join(rows).encode(encoding)).names) == {"a-plain-user", "Søren", "Såren"}


def test_a_byte_that_no_encoding_explains_is_refused_and_not_replaced():
    content = CLEAN.encode() + b"S\x81ren,2026-03-15 09:00:00,1,60\n"
    with pytest.raises(InputError, match="line 4 has a character that is damaged"):
        read(content)


@pytest.mark.parametrize("filler", [0, 30_000])
@pytest.mark.parametrize("damaged", [b"S\xc3+", "Såren".encode("cp1252")])
@pytest.mark.parametrize("name", ["Søren", "Álvaro", "Пётр"])
def test_one_damaged_line_is_named_and_garbles_no_other(name, damaged, filler):
    rest = b",2026-03-03 09:00:00,1,60\n"
    content = b"user,submit,cores,runtime\n" + (name.encode() + rest) * (filler + 1)
    with pytest.raises(InputError, match=f"line {filler + 3} has a character that is damaged"):
        read(content + damaged + rest)


def test_a_log_that_ends_in_half_a_character_keeps_its_accents():
    assert set(read(CLEAN.encode() + "sø".encode()[:-1]).names) == {"søren", "bo"}
