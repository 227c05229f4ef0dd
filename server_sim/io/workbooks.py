"""Opening an Excel workbook, after checking that it is small enough to read."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any
from xml.parsers import expat

from server_sim.errors import InputError
from server_sim.i18n import numeral
from server_sim.i18n import phrase as _

MAX_SHEETS = 20
# Excel's own limit.
MAX_CELLS_IN_A_ROW = 16_384
# With the empty ones before a row's last, since the reader fills those in.
MAX_CELLS = 10_000_000
MAX_ROWS_AND_TEXTS = 3_000_000
# The reader holds these whole: all of one row or one text, and all that is outside them.
MAX_ELEMENTS_HELD = 300_000

_ZIP, _OLD_OR_ENCRYPTED = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(start: bytes) -> bool:
    return start.startswith((_ZIP, _OLD_OR_ENCRYPTED))


@contextmanager
def visible_sheets(file: IO[bytes]) -> Iterator[list[Any]]:
    """Whatever fails while they are read is raised as an `InputError` that says why."""
    import openpyxl  # Slow to import, and few processes ever need it.

    with warnings.catch_warnings(action="ignore"), _explaining_damage():
        with zipfile.ZipFile(file) as archive:
            counter = _Counter()
            # The reader passes over the chain of formulas, which may be long.
            for name in set(archive.namelist()) - {"xl/calcChain.xml"}:
                counter.count(archive.open(name))
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        if len(book.worksheets) > MAX_SHEETS:
            raise InputError.because(_("has more than %(most)s sheets", most=MAX_SHEETS))
        yield [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def unpacked_size(file: IO[bytes]) -> int:
    file.seek(0)
    if file.read(4) == _OLD_OR_ENCRYPTED:
        cause = _("is an old .xls file, or has a password; save it as .xlsx with no password")
        raise InputError.because(cause)
    with _explaining_damage(), zipfile.ZipFile(file) as archive:
        if "[Content_Types].xml" not in archive.namelist():
            raise InputError.because(_("is an archive of several files; pack one file alone"))
        return sum(each.file_size for each in archive.infolist())


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception:
        # A damaged file fails with whatever the XML or zip reader happens to raise.
        cause = _("is damaged, or is not an Excel workbook; save it again as .xlsx, or as CSV")
        raise InputError.because(cause) from None


class _Counter:
    """Goes through the XML of each part, holding none of it."""

    def __init__(self) -> None:
        self._cells = self._rows_and_texts = self._outside = self._within = self._width = 0
        self._depth, self._is_a_row = 0, False

    def count(self, part: IO[bytes]) -> None:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler = self._refuse_entities
        self._depth = 0
        # A part may be a picture. If a sheet is damaged, the reader says so.
        with suppress(expat.ExpatError):
            parser.ParseFile(part)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if self._depth:
            self._depth += 1
            self._within += 1
            if self._depth == 2 and self._is_a_row:
                self._count_cell(attributes.get("r", ""))
        elif name.endswith((" row", " si")):
            self._depth, self._within, self._width = 1, 0, 0
            self._is_a_row = name.endswith(" row")
            self._rows_and_texts += 1
        else:
            self._outside += 1
        held = max(self._within, self._outside)
        if held > MAX_ELEMENTS_HELD or self._rows_and_texts > MAX_ROWS_AND_TEXTS:
            raise InputError.because(_("holds far more than a table; copy the table to a new file"))

    def _end(self, _name: str) -> None:
        self._depth = max(0, self._depth - 1)

    def _count_cell(self, reference: str) -> None:
        column = 0
        for letter in reference.rstrip("0123456789")[:4]:
            column = 26 * column + ord(letter.upper()) - ord("A") + 1
        added = max(1, column - self._width)
        self._width, self._cells = self._width + added, self._cells + added
        if self._width > MAX_CELLS_IN_A_ROW:
            cause = _("has a row of more than %(most)s cells", most=numeral(MAX_CELLS_IN_A_ROW))
            raise InputError.because(cause)
        if self._cells > MAX_CELLS:
            cause = _(
                "has more than %(most)s cells, counting empty ones; copy the table to a new file",
                most=numeral(MAX_CELLS),
            )
            raise InputError.because(cause)

    @staticmethod
    def _refuse_entities(*_declaration: object) -> None:
        raise ValueError("A workbook has no document type, whose entities could be of any size.")
