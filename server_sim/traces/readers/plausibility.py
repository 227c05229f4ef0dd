"""Signs that a file means something else than what was read."""

from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np
from dateutil.relativedelta import SU, relativedelta

from server_sim.engine.arrays import Flags
from server_sim.errors import InputError
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.io.tables.columns import Column
from server_sim.io.tables.layout import Layout
from server_sim.io.tables.options import ReadOptions
from server_sim.io.tables.quantities import note_on_bare_times
from server_sim.io.tables.skipped_rows import RowLedger
from server_sim.traces.readers.formats.unread import RECORD_COMMAND
from server_sim.traces.readers.rows import Rows
from server_sim.traces.usage import HOUR

# The month, and which of its Sundays, in Europe and in North America.
_CLOCK_CHANGES = ((3, -1), (10, -1), (3, 2), (11, 1))


def doubts(
    layout: Layout, rows: Rows, columns: dict[str, Column], reading: ReadOptions, ledger: RowLedger
) -> Iterator[Phrase]:
    """Raises `InputError` where the likeliest reading would be a wrong one."""
    used = ledger.is_used
    if layout.format == "table":
        _check_is_no_snapshots(rows, columns, ledger)
        is_confirmed = ledger.count(abs(rows.runtime - rows.start_to_end) <= 60) > used.sum() / 2
        if "runtime" in columns and not (is_confirmed or rows.clock.counts_days):
            span = float(np.ptp(rows.submit[used]))
            yield from note_on_bare_times(columns["runtime"], rows.runtime[used], span, reading)
        if (
            "cores" in columns
            and 2 * ledger.count((rows.cores % 1 > 0) & (rows.cores > 32)) > used.sum()
        ):
            yield _(
                "Most values in “%(heading)s” are large, and no whole numbers. Check that it is a "
                "count of cores, and not CPU time.",
                heading=columns["cores"].heading,
            )
    if rows.clock.lacks_years:
        yield _("The dates have no year, so a log that passes New Year is out of order.")


def on_clock_changes(rows: Rows, ledger: RowLedger) -> Iterator[Phrase]:
    """Call it before jobs are skipped: such a job may seem to end before it starts."""
    if count := ledger.count(_spans_a_clock_change(rows)):
        yield _(
            "Jobs that ran on a night when clocks change: %(count)s. Their run time is the end "
            "less the start, so it may be an hour off. Add a column with the run time, such as "
            "Elapsed.",
            count=numeral(count),
        )


def _check_is_no_snapshots(rows: Rows, columns: dict[str, Column], ledger: RowLedger) -> None:
    """The same process again has the same start, or has run as much longer as time has passed."""
    if not ((pid := columns.get("process")) and all(map(str.isdigit, pid.texts))):
        return
    order = np.lexsort((rows.runtime, rows.submit, rows.user, pid.codes))
    is_same = (np.diff(pid.codes[order]) == 0) & (np.diff(rows.user[order]) == 0)
    later, longer = np.diff(rows.submit[order]), np.diff(rows.runtime[order])
    again = is_same & (longer > 0) & ((later == 0) | (abs(later - longer) <= 2))
    if 10 * np.count_nonzero(again) > ledger.rows:
        cause = _(
            "lists the same processes again and again, and each row would count as a job. Make a "
            "log with: %(command)s",
            command=RECORD_COMMAND,
        )
        raise InputError.because(cause)


def _spans_a_clock_change(rows: Rows) -> Flags:
    spans = np.zeros(len(rows.start), np.bool_)
    is_derived = rows.runtime == rows.start_to_end
    if not (rows.clock.has_local_times and rows.has_derived_runtimes and is_derived.any()):
        return spans
    times = np.sort([rows.start, rows.start + rows.start_to_end], axis=0)
    middle = float(np.median(times[0][is_derived]))
    year = 1970 + int(np.clip(middle / (365.25 * 24 * HOUR), 20, 200))
    for each in range(year - 20, year + 21):
        for month, sunday in _CLOCK_CHANGES:
            day = relativedelta(month=month, day=31 if sunday < 0 else 1, weekday=SU(sunday))
            midnight = (datetime(each, 1, 1, tzinfo=UTC) + day).timestamp()
            spans |= (times[0] < midnight + 4 * HOUR) & (times[1] > midnight + HOUR)
    return np.asarray(spans & is_derived)
