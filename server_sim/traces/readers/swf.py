"""The Standard Workload Format, and its lines for the parts of a job that was interrupted."""

import numpy as np

from server_sim.i18n import phrase as _
from server_sim.io.tables.columns import Column
from server_sim.io.tables.skipped_rows import RowLedger
from server_sim.traces.readers.rows import Rows

HEADINGS = (
    *("job", "submit", "wait", "run time", "allocated processors", "average CPU time"),
    *("used memory (KB)", "requested processors", "requested time", "requested memory (KB)"),
    *("status", "user", "group", "executable", "queue number", "partition", "preceding job"),
    "think time",
)
# A part that will be continued, and a last part that completed or failed.
_OF_A_PART = {"2", "3", "4"}


def has_parts(columns: dict[str, Column]) -> bool:
    return "status" in columns and not _OF_A_PART.isdisjoint(columns["status"].texts)


def fold_parts(rows: Rows, columns: dict[str, Column], ledger: RowLedger) -> None:
    """A job has one line for the whole of it, or else its first part gets the time of all."""
    if not has_parts(columns) or (job := columns.get("job")) is None:
        return
    is_part = columns["status"].where(_OF_A_PART.__contains__)
    has_whole = np.bincount(job.codes, ~is_part) > 0
    total = np.bincount(job.codes, np.fmax(rows.runtime, 0) * is_part)
    firsts = np.unique(job.codes, return_index=True)[1][~has_whole]
    rows.runtime[firsts], is_part[firsts] = total[~has_whole], False
    ledger.set_aside(is_part, _("a part of a job that was interrupted"), job)
