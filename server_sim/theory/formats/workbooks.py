"""A table in an Excel workbook."""

import io
from typing import Any

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.documents import check_length
from server_sim.io.workbooks import unpacked_size, visible_sheets
from server_sim.theory.formats.grids import MAX_COLUMNS, MAX_ROWS, Grid, count_payoffs, too_large

MAX_UNPACKED_BYTES = 5_000_000


def grid_in_workbook(content: bytes) -> Grid:
    check_length(content)
    if unpacked_size(file := io.BytesIO(content)) > MAX_UNPACKED_BYTES:
        raise InputError.because(_("is far larger than a game; copy the table to a new file"))
    with visible_sheets(file) as visible:
        sheets = {sheet.title: _grid(sheet) for sheet in visible}
    names = [name for name, grid in sheets.items() if count_payoffs(grid)]
    if len(names) > 1:
        cause = _(
            "the sheets “%(one)s” and “%(other)s” both hold payoffs; keep one",
            one=names[0],
            other=names[1],
        )
        raise InputError.because(cause)
    # With no pairs in any, each player's matrix may have a sheet of its own.
    stacked = [row for name, grid in sheets.items() for row in ([name], *grid)]
    return sheets[names[0]] if names else stacked


def _grid(sheet: Any) -> Grid:
    rows = sheet.iter_rows(1, MAX_ROWS + 1, 1, MAX_COLUMNS + 1, values_only=True)
    grid = [["" if cell is None else str(cell).strip() for cell in row] for row in rows]
    if any(map(any, grid[MAX_ROWS:])) or any(any(row[MAX_COLUMNS:]) for row in grid):
        raise too_large()
    return grid
