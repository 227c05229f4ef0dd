"""Reading job logs: SWF, sacct's output, our own samples, and tables."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.tables.columns import read_columns
from server_sim.io.tables.layout import LINES_LOOKED_AT, Layout
from server_sim.io.tables.options import ReadOptions
from server_sim.io.tables.unpacking import as_text, copy_within_limits, lines_of
from server_sim.traces.log import Log
from server_sim.traces.readers.detection import detect_layout
from server_sim.traces.readers.jobs import log_from
from server_sim.traces.readers.rows import SACCT_COMMAND, check_columns

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


class LogFile:
    """Its layout is known even when its jobs cannot be read, so a person can be shown it."""

    def __init__(self, text: IO[str], reading: ReadOptions) -> None:
        self._text, self._reading = text, reading
        first_lines = list(islice(lines_of(text), LINES_LOOKED_AT))
        if _JSON.match("".join(first_lines[:5])):
            cause = _(
                "is JSON, and a log is a table. With Slurm, make it with: %(command)s",
                command=SACCT_COMMAND,
            )
            raise InputError.because(cause)
        self.layout: Layout = detect_layout(first_lines, reading.columns)

    def read(self) -> Log:
        check_columns(self.layout)
        table = read_columns(self.layout, lines_of(self._text))
        # Absurd numbers are skipped with their reason, whatever arithmetic makes of them first.
        with np.errstate(over="ignore", invalid="ignore"):
            return log_from(self.layout, table, self._reading)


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
