"""From rows to the jobs that can be replayed, and the server that they ran on."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from server_sim.engine.arrays import Floats, Indices
from server_sim.errors import InputError
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.io.tables.columns import Column, RawTable, is_blank
from server_sim.io.tables.fields import holds_logins
from server_sim.io.tables.layout import Layout
from server_sim.io.tables.options import ReadOptions
from server_sim.io.tables.skipped_rows import RowLedger
from server_sim.traces.log import Log, ReadReport, in_use
from server_sim.traces.readers import plausibility, sacct, swf
from server_sim.traces.readers.rows import CORES, NOBODY, SUBMIT, Rows, as_a_name, read_rows
from server_sim.traces.readers.samples import join_samples
from server_sim.traces.setup import MAX_PARTITIONS

MAX_USERS = 20_000
MAX_CORES = 1_000_000
MAX_GB_PER_CORE = 8192
YEAR = 365.25 * 86400
MAX_JOB_SECONDS = 2 * YEAR
FURTHEST_FROM_THE_REST = 20 * YEAR
GUESSED_LOAD = 0.7

_OF_OTHER_QUEUES = ("jobcomp", "pbs", "grid_engine", "lsf")


def log_from(
    layout: Layout, table: RawTable, reading: ReadOptions, notes: Sequence[Phrase] = ()
) -> Log:
    columns, ledger = table.columns, RowLedger(table)
    ledger.notes += notes
    if "job" in columns and any(map(sacct.STEP.fullmatch, columns["job"].texts)):
        layout = replace(layout, format="sacct")
    if layout.format == "sacct":
        sacct.check_is_whole(table)
    ledger.check_any_is_left()
    rows = read_rows(layout, columns, reading)
    if layout.format == "sacct":
        sacct.fold_steps(rows, columns, ledger)
        sacct.note_what_is_cut(columns, ledger)
    elif layout.format in _OF_OTHER_QUEUES and (job := columns.get("job")):
        sacct.skip_repeats(rows, job, job.codes, ledger)
    elif layout.format == "swf":
        swf.fold_parts(rows, columns, ledger)
    idle_memory = join_samples(layout.format, rows, columns, ledger) if layout.holds_samples else 0
    ledger.notes += plausibility.on_clock_changes(rows, ledger)
    _skip_unusable(rows, columns, ledger)
    ledger.check_any_is_left()
    ledger.notes += plausibility.doubts(layout, rows, columns, reading, ledger)

    at = ledger.is_used.nonzero()[0]
    at = at[np.argsort(rows.submit[at], kind="stable")]
    present, user = np.unique(rows.user[at], return_inverse=True)
    if len(present) > MAX_USERS:
        cause = _(
            "has more than %(most)s users; is “%(heading)s” the right column?",
            most=numeral(MAX_USERS),
            heading=columns["user"].heading,
        )
        raise InputError.because(cause)
    memory = _memory(rows, ledger)[at]
    wait = np.fmax(rows.start[at] - rows.submit[at], 0)
    is_requested = 2 * np.count_nonzero(rows.memory_gb[at] > 0) < np.count_nonzero(memory)
    if is_requested:
        note = _(
            "Memory is what the jobs asked for, which is often far more than they use, so it does "
            "not decide the advice. With sacct, drop -X and add MaxRSS to get what they used."
        )
        ledger.notes.append(note)
    _note_what_is_missing(rows, columns, ledger)
    first = float(rows.submit[at[0]])
    cores, cores_from = _cores(layout, rows, columns, ledger)
    memory_gb = _stated(rows, columns.get("server_memory"), ledger)
    if memory_gb and idle_memory > memory_gb / 100:
        note = _(
            "Idle users hold %(size)s GB on average, so that is taken off the server’s memory.",
            size=numeral(idle_memory, 0),
        )
        ledger.notes.append(note)
        memory_gb = round(max(memory_gb - idle_memory, memory_gb / 100), 1) or None
    partitions, partition = _partitions(columns.get("partition"), at)
    account = ReadReport(
        format=layout.format,
        rows_in_file=ledger.rows,
        jobs_in_file=ledger.rows - sum(each.count for each in ledger.other_rows),
        jobs_used=len(at),
        skipped=ledger.skipped,
        other_rows=ledger.other_rows,
        users=len(present),
        cores=cores,
        cores_from=cores_from,
        memory_gb=memory_gb,
        has_logins="user" in columns and holds_logins(columns["user"].heading),
        has_starts=not np.isnan(rows.start[at]).all()
        and bool({"submit", "eligible"} & columns.keys()),
        partitions=list(partitions),
        has_gpus=bool(rows.gpus[at].any()),
        has_memory=bool(memory.any()),
        memory_is_requested=bool(is_requested),
        has_waits=bool(wait.any()),
        notes=ledger.notes,
    )
    return Log(
        account=account,
        names=tuple(rows.names[number] for number in present),
        origin=_origin(layout, rows, first),
        user=user,
        submit=rows.submit[at] - first,
        cores=rows.cores[at],
        runtime=rows.runtime[at],
        nice=np.nan_to_num(rows.nice[at]).clip(-20, 19).astype(np.intp),
        memory_gb=memory,
        requested_time=rows.requested_time[at],
        wait=wait,
        requested_memory_gb=_plausible(rows.requested_memory_gb, rows.cores)[at],
        gpus=rows.gpus[at],
        partitions=partitions,
        partition=partition,
        held=np.nan_to_num(rows.eligible[at] - rows.submit[at]).clip(0, wait),
        slowed=rows.slowed[at],
    )


def _partitions(column: Column | None, at: Indices) -> tuple[tuple[str, ...], Indices]:
    if column is None:
        return ("",), np.zeros(len(at), np.intp)
    spelled = ("" if is_blank(text) else as_a_name(text) for text in column.texts)
    first: dict[str, str] = {}
    texts = [first.setdefault(text.casefold(), text) for text in spelled]
    names = sorted({texts[code] for code in np.unique(column.codes[at])})
    if len(names) > MAX_PARTITIONS:  # Then the column is about something else.
        return _partitions(None, at)
    numbers = {name: number for number, name in enumerate(names)}
    return tuple(names), np.array([numbers.get(text, 0) for text in texts])[column.codes[at]]


def _skip_unusable(rows: Rows, columns: dict[str, Column], ledger: RowLedger) -> None:
    submit, cores, runtime = (
        next((columns[name] for name in names if name in columns), None)
        for names in (SUBMIT, CORES, ("runtime", "end"))
    )
    if start := columns.get("start"):
        ledger.skip(start.where(is_blank) & ~(rows.runtime > 0), _("never started"))
    ledger.skip(np.isnan(rows.submit), _("no submit time that can be read"), submit)
    ledger.skip(np.isnan(rows.runtime), _("no run time that can be read"), runtime)
    ledger.skip(rows.runtime < 0, _("a negative run time"), runtime)
    ledger.skip(rows.runtime < 0.001, _("a run time of zero"))
    ledger.skip(rows.runtime > MAX_JOB_SECONDS, _("a run time of over two years"), runtime)
    ledger.skip(~(rows.cores >= 0.001), _("no number of cores"), cores)
    ledger.skip(rows.cores > MAX_CORES, _("over a million cores"), cores)
    if ledger.is_used.any():
        times = rows.submit[ledger.is_used]
        middle = np.partition(times, len(times) // 2)[len(times) // 2]
        is_stray = abs(rows.submit - middle) > FURTHEST_FROM_THE_REST
        ledger.skip(is_stray, _("submitted decades from the rest"), submit)


def _memory(rows: Rows, ledger: RowLedger) -> Floats:
    """What a job used, or else what it asked for."""
    stated = np.where(rows.memory_gb > 0, rows.memory_gb, rows.requested_memory_gb)
    plausible = _plausible(stated, rows.cores)
    if count := ledger.count(stated > plausible):
        note = _(
            "Jobs that state more memory than any server has: %(count)s. It is taken as unknown.",
            count=numeral(count),
        )
        ledger.notes.append(note)
    return plausible


def _plausible(memory_gb: Floats, cores: Floats) -> Floats:
    is_known = (memory_gb > 0) & (memory_gb <= MAX_GB_PER_CORE * np.fmax(cores, 1))
    return np.where(is_known, memory_gb, 0.0)


def _note_what_is_missing(rows: Rows, columns: dict[str, Column], ledger: RowLedger) -> None:
    if "user" not in columns:
        ledger.notes.append(_("No column says whose a job is, so all count as one user’s."))
    elif NOBODY in rows.names and (count := ledger.count(rows.user == rows.names.index(NOBODY))):
        note = _(
            "Jobs that name no user: %(count)s. They count as one user’s.", count=numeral(count)
        )
        ledger.notes.append(note)
    if "user" in columns and not holds_logins(heading := columns["user"].heading):
        ledger.notes.append(_("The column “%(heading)s” is taken as the user.", heading=heading))
    differs = (rows.runtime > 2 * rows.start_to_end + 60) | (
        rows.start_to_end > 2 * rows.runtime + 60
    )
    if 2 * ledger.count(differs) > ledger.count(ledger.is_used):
        note = _(
            "Most run times in “%(heading)s” are far from the end less the start. Check that it is "
            "the right column, and its unit.",
            heading=columns["runtime"].heading,
        )
        ledger.notes.append(note)
    if (memory := columns.get("memory")) and (
        count := ledger.count(np.isnan(rows.memory_gb) & ~memory.where(is_blank))
    ):
        ledger.notes.append(_("Jobs whose memory cannot be read: %(count)s.", count=numeral(count)))
    if not {"submit", "eligible", "date"} & columns.keys():
        ledger.notes.append(_("There is no submit time, so a job arrives when it started."))


def _stated(rows: Rows, column: Column | None, ledger: RowLedger) -> float | None:
    values = rows.clock.numbers.plain(column)[ledger.is_used] if column else np.empty(0)
    values = values[(values >= 0.001) & (values <= MAX_CORES)]
    return float(values[-1]) if len(values) else None


def _cores(
    layout: Layout, rows: Rows, columns: dict[str, Column], ledger: RowLedger
) -> tuple[int, Literal["file", "peak", "load"]]:
    in_header = (layout.facts.get(key, 0) for key in ("maxprocs", "maxnodes"))
    stated = _stated(rows, columns.get("server_cores"), ledger) or next(
        (n for n in in_header if n > 0), 0
    )
    if 1 <= stated <= MAX_CORES:
        return int(stated), "file"
    used = ledger.is_used
    submit, cores, runtime = rows.submit[used], rows.cores[used], rows.runtime[used]
    start = np.fmax(rows.start[used], submit)
    # Where a spreadsheet has cut the seconds off, a job seems to start before the last has ended.
    is_cut = rows.clock.has_dates and not (start % 60).any() and (runtime % 60).any()
    slack = np.minimum(runtime, 60 * is_cut)
    held, lasting = in_use(start + slack, runtime - slack, cores)
    peak = min(MAX_CORES, math.ceil(held[lasting > 0].max(initial=cores.max()) - 1e-6))
    if (start > submit).any():
        return peak, "peak"
    mean = float(cores @ runtime) / float((submit + runtime).max() - submit.min())
    return min(peak, math.ceil(max(cores.max(), mean / GUESSED_LOAD))), "load"


def _origin(layout: Layout, rows: Rows, first: float) -> float | None:
    if rows.clock.lacks_years:
        return None
    if rows.clock.has_dates:
        origin = first + (rows.clock.offset or 0)
    elif start := layout.facts.get("unixstarttime"):
        origin = first + start + layout.facts.get("timezone", 0)
    else:
        return None
    return origin if 0 < origin < 200 * YEAR else None
