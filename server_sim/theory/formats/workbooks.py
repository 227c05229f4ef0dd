"""A table in an Excel workbook."""

import io
import warnings
import zipfile

from server_sim.documents import check_length
from server_sim.errors import InputError
from server_sim.text import phrase as _
from server_sim.theory.formats.grids import MOST_COLUMNS, MOST_ROWS, Grid, count_payoffs, too_large

MOST_UNPACKED_BYTES = 5_000_000
MOST_SHEETS = 20

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_EXCEL))


def grid_in_workbook(content: bytes) -> Grid:
    check_length(content)
    try:
        sheets = _sheets(content)
    except InputError:
        raise
    except Exception:
        # A damaged file fails with whatever the XML or zip reader happens to raise.
        cause = _("cannot be opened as a workbook; save it as .xlsx with no password, or as CSV")
        raise InputError.because(cause) from None
    names = [name for name, grid in sheets.items() if count_payoffs(grid)]
    if len(names) > 1:
        cause = _(
            "the sheets “%(one)s” and “%(other)s” both hold payoffs; keep one",
            one=names[0],
            other=names[1],
        )
        raise InputError.because(cause)
    return sheets[names[0]] if names else []


def _sheets(content: bytes) -> dict[str, Grid]:
    import openpyxl  # Slow to import, and few processes ever need it.

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(each.file_size for each in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError.because(_("is far larger than a game; copy the table to a new file"))
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        if len(book.worksheets) > MOST_SHEETS:
            raise InputError.because(_("has more than %(most)s sheets", most=MOST_SHEETS))
        sheets: dict[str, Grid] = {}
        for sheet in book.worksheets:
            rows = sheet.iter_rows(1, MOST_ROWS + 1, 1, MOST_COLUMNS + 1, values_only=True)
            grid = [["" if cell is None else str(cell).strip() for cell in row] for row in rows]
            if any(map(any, grid[MOST_ROWS:])) or any(any(row[MOST_COLUMNS:]) for row in grid):
                raise too_large()
            if sheet.sheet_state == "visible":
                sheets[sheet.title] = grid
    return sheets
