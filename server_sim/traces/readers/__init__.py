"""Reading job logs: tables, among them SWF and sacct's output, and the formats in `formats`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from server_sim.errors import InputError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.io.tables.columns import RawTable, gather_columns, read_columns
from server_sim.io.tables.layout import LINES_LOOKED_AT, Format, Layout
from server_sim.io.tables.options import ReadOptions
from server_sim.io.tables.splitting import Row, Splitter
from server_sim.io.tables.unpacking import as_text, copy_within_limits, lines_of
from server_sim.traces.log import Log
from server_sim.traces.readers import swf
from server_sim.traces.readers.detection import ROWS_SHOWN, detect_layout, named
from server_sim.traces.readers.formats import format_of, sacct_json, unread
from server_sim.traces.readers.formats.base import Record
from server_sim.traces.readers.jobs import log_from
from server_sim.traces.readers.rows import check_columns


class LogFile:
    """Its layout is known even when its jobs cannot be read, so a person can be shown it."""

    def __init__(self, text: IO[str], reading: ReadOptions) -> None:
        self._text, self._reading = text, reading
        self._notes: list[Phrase] = []
        self._table: RawTable | None = None
        text.seek(0)
        if sacct_json.SIGNATURE.match(text.read(1000)):
            self._take("sacct", sacct_json.HEADINGS, sacct_json.read(text))
            return
        self._first_lines = list(islice(lines_of(text), LINES_LOOKED_AT))
        if known := format_of(self._first_lines):
            records = known.read(enumerate(lines_of(text), start=1), self._notes)
            self._take(known.name, known.headings, records)
        else:
            with self._naming_the_program():
                self.layout: Layout = detect_layout(self._first_lines, reading.columns)

    def read(self) -> Log:
        # Absurd numbers are skipped with their reason, whatever arithmetic makes of them first.
        with np.errstate(over="ignore", invalid="ignore"):
            if self._table:
                check_columns(self.layout)
                return log_from(self.layout, self._table, self._reading, self._notes)
            with self._naming_the_program():
                check_columns(self.layout)
                table = read_columns(self.layout, lines_of(self._text))
                if self.layout.format == "swf" and swf.has_parts(table.columns):
                    table = read_columns(self.layout, lines_of(self._text), keeps_job=True)
                return log_from(self.layout, table, self._reading)

    def _take(self, name: Format, headings: Sequence[str], records: Iterable[Record]) -> None:
        """The records of a known format become a table with these `headings`."""
        first_rows: list[list[str]] = []

        def rows() -> Iterator[Row]:
            for line, values in records:
                given = (values.get(each) for each in headings) if values else ()
                cells = ["" if each is None else str(each) for each in given]
                if cells and len(first_rows) < ROWS_SHOWN:
                    first_rows.append(cells)
                yield line, cells

        names = named(list(headings), len(headings), [], self._reading.columns)
        self.layout = Layout(name, Splitter(), 1, list(headings), names, first_rows)
        self._table = gather_columns(self.layout, self.layout.places, rows())

    @contextmanager
    def _naming_the_program(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            if self._reading.columns or not (cause := unread.why_not(self._first_lines)):
                raise
            raise InputError.because(cause) from None


@contextmanager
def open_log(file: IO[bytes], reading: ReadOptions) -> Iterator[LogFile]:
    with as_text(file) as text:
        yield LogFile(text, reading)


def read_log(
    source: str | os.PathLike[str] | IO[bytes], reading: ReadOptions | dict[str, Any] | None = None
) -> Log:
    """Reads a job log: SWF, the output of `sacct` or `server-sim record`, or a table.

    Args:
        source: A path, or a file that is open for bytes. It may be compressed, or a workbook.
        reading: `ReadOptions` or its dict, for a file whose columns, dates or units are unclear.

    Returns:
        The jobs, and an account of the rows that were skipped.

    Raises:
        InputError: If the file cannot be read, or could be read in more than one way.

    Example:
        >>> from io import BytesIO
        >>> log = read_log(BytesIO(b"user,submit,cores,runtime\\nada,0,8,60\\nbo,5,1,30\\n"))
        >>> log.names, log.work.tolist()
        (('ada', 'bo'), [480.0, 30.0])
    """
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                return read_log(file, reading)
        except OSError as error:
            raise InputError.because(_("cannot be read: %(cause)s", cause=error.strerror)) from None
    if not source.seekable():
        with TemporaryFile() as copy:
            copy_within_limits(source, copy)
            return read_log(copy, reading)
    with open_log(source, ReadOptions.given(reading or {})) as log_file:
        return log_file.read()
