"""What became of each row of a file."""

import numpy as np
from pydantic import BaseModel

from server_sim.engine.arrays import Flags
from server_sim.errors import InputError
from server_sim.i18n import Phrase, Sentence, numeral
from server_sim.i18n import phrase as _
from server_sim.io.tables.columns import Column, RawTable


class SkippedRows(BaseModel):
    """The rows that share a reason, and the first of them."""

    reason: Sentence
    count: int
    first_line: int
    first_value: str = ""

    @property
    def told(self) -> Phrase:
        return _(
            "Skipped, %(reason)s: %(count)s (first on line %(line)s).",
            reason=self.reason,
            count=numeral(self.count),
            line=self.first_line,
        )


class RowLedger:
    """A row leaves `is_used` for the first reason that applies to it."""

    def __init__(self, table: RawTable) -> None:
        self._lines = table.lines
        self.is_used: Flags = np.ones(len(table.lines), np.bool_)
        apart = table.misshapen_lines, table.header_lines, table.total_lines
        self.rows = len(table.lines) + sum(map(len, apart))
        self.notes: list[Phrase] = []
        self.skipped = _listed(_("too many or too few cells"), table.misshapen_lines)
        self.other_rows = _listed(_("the header again"), table.header_lines)
        self.other_rows += _listed(_("a total"), table.total_lines)

    def skip(self, rows: Flags, reason: Phrase, column: Column | None = None) -> None:
        self.skipped += self._take(rows, reason, column)

    def set_aside(self, rows: Flags, reason: Phrase, column: Column | None = None) -> None:
        """For rows that are no jobs of their own."""
        self.other_rows += self._take(rows, reason, column)

    def count(self, rows: Flags) -> int:
        return int(np.count_nonzero(rows & self.is_used))

    def check_any_is_left(self) -> None:
        if self.is_used.any():
            return
        if (
            most := max(self.skipped + self.other_rows, key=lambda e: e.count, default=None)
        ) is None:
            raise InputError.because(_("has no rows with jobs"))
        values = {"count": most.count, "reason": most.reason, "line": most.first_line}
        if most.first_value:
            cause = _(
                "has no job that can be used. Most rows, such as line %(line)s with “%(text)s”, "
                "are left out as: %(reason)s",
                text=most.first_value,
                **values,
            )
        else:
            cause = _(
                "has no job that can be used. Most rows, such as line %(line)s, are left out as: "
                "%(reason)s",
                **values,
            )
        raise InputError.because(cause)

    def _take(self, rows: Flags, reason: Phrase, column: Column | None) -> list[SkippedRows]:
        if not len(taken := (rows & self.is_used).nonzero()[0]):
            return []
        self.is_used[taken] = False
        line, value = int(self._lines[taken[0]]), column.text_at(taken[0]) if column else ""
        return [SkippedRows(reason=reason, count=len(taken), first_line=line, first_value=value)]


def _listed(reason: Phrase, lines: list[int]) -> list[SkippedRows]:
    return [SkippedRows(reason=reason, count=len(lines), first_line=lines[0])] if lines else []
