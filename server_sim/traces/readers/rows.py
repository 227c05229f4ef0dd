"""What each row says, in seconds, cores and gigabytes."""

import re
from dataclasses import dataclass

import numpy as np

from server_sim.engine.arrays import Floats, Indices
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.tables.columns import Column, is_blank
from server_sim.io.tables.layout import Layout
from server_sim.io.tables.options import ReadOptions
from server_sim.io.tables.quantities import NumberFormat
from server_sim.io.tables.timestamps import TimestampParser, holds_times_of_day, time_of_day

NOBODY = "unknown"
# A larger number is a model or an amount of memory.
MAX_GPUS_FOR_A_CORE = 16
SACCT_COMMAND = (
    "sacct -a -X -P -S now-90days -o "
    "JobID,User,Partition,Submit,Eligible,Start,Elapsed,Timelimit,NCPUS,NNodes,ReqMem,AllocTRES"
)

# Any one of each will do.
SUBMIT = ("submit", "eligible", "start", "date")
CORES = ("cores", "resources", "requested_cores")

_AMOUNTS = (
    *(*CORES, "runtime", "wait", "memory", "requested_memory", "requested_time", "nodes", "nice"),
    *("interval", "cpu_seconds", "server_cores", "server_memory"),
)
_ALL_GPUS = re.compile(r"\bgres/gpu=(\d+)")
# As in gres/gpu:a100=2, and in the older gpu:2 and gpu:a100:2.
_GPUS_OF_A_MODEL = re.compile(r"\bgpu(?::[\w.-]+)?[:=](\d+)(?![\w.])")


@dataclass
class Rows:
    """NaN stands for what a row does not say. `user` indexes `names`."""

    names: list[str]
    user: Indices
    submit: Floats
    eligible: Floats
    start: Floats
    cores: Floats
    runtime: Floats
    start_to_end: Floats
    nice: Floats
    memory_gb: Floats
    requested_memory_gb: Floats
    requested_time: Floats
    gpus: Floats
    clock: TimestampParser
    has_derived_runtimes: bool
    slowed: Floats


def check_columns(layout: Layout) -> None:
    has = layout.places.keys()
    if has <= {"job"} and not layout.headings:
        cause = _(
            "there is no header, so name the %(count)s columns in order. Needed are submit, cores "
            "and runtime, and user if there is one; sacct’s names will do",
            count=len(layout.names),
        )
        raise InputError.because(cause, "columns")
    is_timed = "runtime" in has or {"start", "end"} <= has or layout.holds_samples
    found = {"submit": has & set(SUBMIT), "cores": has & set(CORES), "runtime": is_timed}
    if not (missing := ", ".join(field for field, is_found in found.items() if not is_found)):
        return
    if layout.format == "sacct":
        cause = _(
            "no column holds %(missing)s. Make the log with: %(command)s",
            missing=missing,
            command=SACCT_COMMAND,
        )
        raise InputError.because(cause, *([] if layout.headings else ["columns"]))
    cause = _(
        "no column is known to hold %(missing)s; say which does. The columns are %(names)s",
        missing=missing,
        names=", ".join(filter(None, layout.headings or layout.names))[:300],
    )
    raise InputError.because(cause, "columns")


def read_rows(layout: Layout, columns: dict[str, Column], reading: ReadOptions) -> Rows:
    count = len(next(iter(columns.values())).codes)
    nothing = np.full(count, np.nan)
    moments = [columns[name] for name in (*SUBMIT, "end") if name in columns]
    amounts = [columns[name] for name in _AMOUNTS if name in columns]
    numbers = NumberFormat.of(amounts, layout.splitter.separator, reading.decimal_mark)
    clock = TimestampParser.of(moments, numbers, reading.date_order)
    is_sacct, is_swf = layout.format == "sacct", layout.format == "swf"

    def moment(name: str) -> Floats:
        if name not in columns:
            return nothing
        if name != "date" and "date" in columns and holds_times_of_day(columns[name]):
            return moment("date") + columns[name].read(time_of_day)
        return numbers.plain(columns[name]) if is_swf else clock.read(columns[name])

    def seconds(name: str, unit: str | None = reading.time_unit) -> Floats:
        return (
            numbers.seconds(columns[name], unit, is_sacct=is_sacct) if name in columns else nothing
        )

    def counts(name: str) -> Floats:
        return numbers.counts(columns[name]) if name in columns else nothing

    cores = nothing
    for name in CORES:
        cores = np.where(cores > 0, cores, counts(name)) if name in columns else cores
    nodes = np.fmax(counts("nodes"), 1)

    def memory(name: str, unit_in_sacct: str) -> Floats:
        if name not in columns:
            return nothing
        unit = unit_in_sacct if is_sacct else _likely_unit(numbers.plain(columns[name]))
        is_per_core = is_swf or re.search(r"(?i)(per|/)[\s_-]*(core|cpu)", columns[name].heading)
        return numbers.gigabytes(columns[name], unit, cores, nodes) * (cores if is_per_core else 1)

    submit = moment(next(name for name in SUBMIT if name in columns))
    start = moment("start") if "start" in columns else submit + seconds("wait")
    lasted = moment("end") - start
    if "date" in columns and "end" in columns and holds_times_of_day(columns["end"]):
        lasted %= 86400
    runtime = seconds("runtime") if "runtime" in columns else lasted
    if "runtime" in columns and not (reading.time_unit or columns["runtime"].unit):
        is_in_days = (
            clock.counts_days and (runtime[runtime > 0] < 1).mean() > 0.5
            if (runtime > 0).any()
            else False
        )
        runtime = np.round(runtime * 86400, 3) if is_in_days else runtime
    is_derived = np.isnan(runtime) & ~np.isnan(lasted)
    if "runtime" in columns:
        is_derived &= columns["runtime"].where(is_blank) & (layout.format != "table")
        runtime = np.where(is_derived, lasted, runtime)
    names, user = _users(columns.get("user"), count)
    return Rows(
        names=names,
        user=user,
        submit=submit,
        eligible=moment("eligible"),
        start=start,
        cores=cores.copy(),
        runtime=runtime.copy(),
        start_to_end=lasted,
        nice=numbers.plain(columns["nice"]) if "nice" in columns else nothing,
        memory_gb=memory("memory", "b").copy(),
        requested_memory_gb=memory("requested_memory", "mb"),
        requested_time=seconds(
            "requested_time", None if is_sacct else reading.time_unit or _limit_unit(columns)
        ),
        gpus=_gpus(columns, counts("gpus"), cores, nodes),
        clock=clock,
        slowed=np.zeros(count),
        has_derived_runtimes="runtime" not in columns or bool(is_derived.any()),
    )


def _gpus(columns: dict[str, Column], counted: Floats, cores: Floats, nodes: Floats) -> Floats:
    def count(text: str) -> float:
        found = _ALL_GPUS.findall(text) or _GPUS_OF_A_MODEL.findall(text)
        return sum(map(float, found)) if found else np.nan

    for name in ("resources", "gpus"):
        if column := columns.get(name):
            # Unlike the others, ReqGRES is for each node.
            times = nodes if column.heading.lower() == "reqgres" else 1
            counted = np.where(counted > 0, counted, column.read(count) * times)
    return np.where(
        (counted > 0) & (counted <= MAX_GPUS_FOR_A_CORE * np.fmax(cores, 1)), counted, 0.0
    )


def _limit_unit(columns: dict[str, Column]) -> str | None:
    """No replay depends on it, so a limit of 1:30 is not worth a question."""
    limit = columns.get("requested_time")
    is_a_clock = limit and not limit.unit and any(text.count(":") == 1 for text in limit.texts)
    return "hours" if is_a_clock else None


def _likely_unit(bare: Floats) -> str:
    """For numbers with no unit: the one in which a typical job has from 0.2 to 200 GB."""
    typical = float(np.median(bare[bare > 0])) if (bare > 0).any() else 0
    return next((u for power, u in enumerate("gmk") if typical < 200 * 1024**power), "b")


def as_a_name(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text[:80]).strip()


def _users(column: Column | None, count: int) -> tuple[list[str], Indices]:
    """Spellings that differ in letter case alone are one user."""
    if column is None:
        return [NOBODY], np.zeros(count, np.intp)
    names: list[str] = []
    known: dict[str, int] = {}
    numbers = []
    for text in column.texts:
        is_missing = is_blank(text) and text.lower() not in ("na", "nan")
        name = NOBODY if is_missing else as_a_name(text) or NOBODY
        if known.setdefault(name.casefold(), len(names)) == len(names):
            names.append(name)
        numbers.append(known[name.casefold()])
    return names, np.array(numbers, np.intp)[column.codes]
