"""The samples of `server-sim record`, joined into jobs."""

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.i18n import numeral
from server_sim.i18n import phrase as _
from server_sim.io.tables.columns import Column
from server_sim.io.tables.layout import Format
from server_sim.io.tables.skipped_rows import RowLedger
from server_sim.traces.readers.rows import Rows

# A user who takes less of one core is typing, and not computing.
MIN_CORES_USED = 0.05
MAX_CHANGE_IN_WORKERS = 1.5
# Processes are read one after another, so a full server can seem a little more than full.
MAX_SHARE_OF_THE_CORES = 1.05


def join_samples(name: Format, rows: Rows, columns: dict[str, Column], ledger: RowLedger) -> float:
    """A job is a user's unbroken run of samples at one nice, with about as many workers.

    Its first row takes the whole of it. Its run time is what its CPU time takes on its workers.
    Returns the mean memory of idle users, which no job holds.
    """
    interval, used = (rows.clock.numbers.plain(columns[n]) for n in ("interval", "cpu_seconds"))
    is_readable = (interval > 0) & (used >= 0) & (rows.cores >= 0) & ~np.isnan(rows.submit)
    ledger.skip(~is_readable, _("a sample that cannot be read"))
    if name == "record" and "server_cores" in columns:
        capacity = rows.clock.numbers.plain(columns["server_cores"]) * interval
        _skip_time_counted_twice(rows, used, capacity, ledger)
    is_whole = ledger.is_used.copy()
    is_idle = is_whole & (used < MIN_CORES_USED * interval)
    ledger.set_aside(is_idle, _("a sample of an idle user"))
    sampled = interval[is_whole][np.unique(rows.submit[is_whole], return_index=True)[1]].sum()
    idle_memory = float(np.nansum((rows.memory_gb * interval)[is_idle]) / (sampled or 1))

    nice, at = np.nan_to_num(rows.nice), ledger.is_used.nonzero()[0]
    workers = np.fmax(rows.cores, 1)
    waited = np.fmax(rows.cores * interval - used, 0) / workers
    is_joined = np.zeros(len(used), np.bool_)
    first = last = -1
    for row in at[np.lexsort((rows.submit[at], nice[at], rows.user[at]))].tolist():
        goes_on = (
            first >= 0
            and (rows.user[row], nice[row]) == (rows.user[first], nice[first])
            and rows.submit[row] < rows.submit[last] + 1.5 * interval[last] + 1
            and 1 / MAX_CHANGE_IN_WORKERS < workers[row] / workers[first] < MAX_CHANGE_IN_WORKERS
        )
        last = row
        if not goes_on:
            first, rows.runtime[row], rows.cores[row] = row, 0, workers[row]
        else:
            is_joined[row] = True
            used[first] += used[row]
            rows.memory_gb[first] = np.fmax(rows.memory_gb[first], rows.memory_gb[row])
        rows.runtime[first] += used[row] / workers[row] if goes_on else used[first] / workers[row]
        rows.cores[first] = used[first] / rows.runtime[first]
        rows.slowed[first] += waited[row]
    ledger.set_aside(is_joined, _("a later sample of a job"))
    return idle_memory


def _skip_time_counted_twice(rows: Rows, used: Floats, capacity: Floats, ledger: RowLedger) -> None:
    """Release 0.1.0 counted the time of a killed job again, for the process that reaped it."""
    at = ledger.is_used.nonzero()[0]
    at = at[np.lexsort((-used[at], rows.submit[at]))]
    if not len(at):
        return
    starts = np.unique(rows.submit[at], return_index=True)[1]
    largest = at[starts]
    excess = np.add.reduceat(used[at], starts) - capacity[largest]
    is_impossible = excess > (MAX_SHARE_OF_THE_CORES - 1) * capacity[largest] + 0.05
    is_impossible &= capacity[largest] > 0
    if not (count := int(is_impossible.sum())):
        return
    is_to_blame = np.zeros(len(used), np.bool_)
    is_to_blame[largest[is_impossible & (2 * excess > used[largest])]] = True
    ledger.skip(is_to_blame, _("more CPU time than the server has"))
    note = _(
        "Samples with more CPU time than the server’s cores can give: %(count)s. An earlier "
        "server-sim record counted a killed job again, mostly for root. The rows that are clearly "
        "wrong are skipped, but smaller errors cannot be seen, so record anew if you can.",
        count=numeral(count),
    )
    ledger.notes.append(note)
