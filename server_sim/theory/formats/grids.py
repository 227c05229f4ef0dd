"""Finding the labels and the payoffs in rows of cells, among titles, notes and empty lines."""

import re
from collections import Counter
from collections.abc import Sequence

from server_sim.errors import InputError
from server_sim.text import Phrase
from server_sim.text import phrase as _
from server_sim.theory.formats.cells import looks_like_payoffs, payoffs_in
from server_sim.theory.game import Game, check_size

MOST_ROWS = 500
MOST_COLUMNS = 100

Grid = Sequence[Sequence[str]]


def count_payoffs(grid: Grid) -> int:
    return sum(looks_like_payoffs(cell) for row in grid for cell in row)


def too_large() -> InputError:
    cause = _(
        "has more than %(rows)s rows or %(columns)s columns", rows=MOST_ROWS, columns=MOST_COLUMNS
    )
    return InputError.because(cause)


def game_in(grid: Grid) -> Game:
    rows = {number: _trimmed(row) for number, row in enumerate(grid) if any(row)}
    paying = {n: at for n, row in rows.items() if (at := _places(row))}
    if not paying:
        raise InputError.because(
            _("no cell holds two payoffs. Write each cell in brackets, such as (3.2, 0.8)")
        )
    left = min(places[0] for places in paying.values())
    body = [n for n in rows if min(paying) <= n <= max(paying)]
    body += _broken_last_row(rows, body[-1], left)
    above = [n for n in rows if n < body[0]]
    header = _header(rows, above, left)
    lengths = Counter(len(rows[n]) for n in body)
    right = max(lengths, key=lambda length: (lengths[length], length == left + len(header), length))
    check_size((len(body), right - left))

    def cell(row: int, column: int) -> str:
        return rows[row][column] if column < len(rows[row]) else ""

    payoffs = []
    for row in body:
        if len(rows[row]) > right:
            raise _at(row, len(rows[row]) - 1, _("is beyond the end of the other rows"))
        for column in range(left, right):
            try:
                payoffs.append(payoffs_in(cell(row, column)))
            except InputError as error:
                raise _at(row, column, error.problems[0].cause) from None
    if len(header) > right - left:
        raise _at(body[0], right, _("is empty, and needs two payoffs"))
    header += [""] * (right - left - len(header))
    labels = (
        {(row, left - 1): cell(row, left - 1) if left else "" for row in body},
        {(above[-1] if above else 0, left + at): label for at, label in enumerate(header)},
    )
    return Game.parse({"moves": [_labels(each) for each in labels], "payoffs": payoffs})


def _trimmed(row: Sequence[str]) -> Sequence[str]:
    return row[: max(at for at, cell in enumerate(row) if cell) + 1]


def _places(row: Sequence[str]) -> list[int]:
    return [at for at, cell in enumerate(row) if looks_like_payoffs(cell)]


def _broken_last_row(rows: dict[int, Sequence[str]], last: int, left: int) -> list[int]:
    """A row of the table with no good cell must be reported, and not taken for a note."""
    row = rows.get(last + 1, ())
    has_numbers = any(re.fullmatch(r"[^a-df-z]*\d[^a-df-z]*", cell, re.I) for cell in row[left:])
    is_lone_label = left and len(row) == left and re.fullmatch(r"\w+", row[-1])
    return [last + 1] if has_numbers or is_lone_label else []


def _header(rows: dict[int, Sequence[str]], above: Sequence[int], left: int) -> list[str]:
    """The labels of the columns, if the row above the payoffs is not a title."""
    width = max(len(_places(row)) for row in rows.values())
    row = list(rows[above[-1]]) if above else []
    if width > 1 and sum(map(bool, row)) < 2:
        return []
    if len(above) > 1 and left and row[left - 1 : left] != [""]:
        earlier = rows[above[-2]]
        if (
            width > 1
            and all(earlier[left:])
            and len(earlier) == left + width
            and not earlier[left - 1]
        ):
            cause = _("must hold two payoffs, such as “3; 2”, not “%(text)s”", text=row[-1][:40])
            raise _at(above[-1], len(row) - 1, cause)
    # A pasted table often loses the empty cell in its corner.
    return (
        row
        if left == 1 and len(row) == width > 1 and row[0] and not _is_corner(row[0])
        else row[left:]
    )


def _is_corner(cell: str) -> bool:
    return "\\" in cell or "/" in cell


def _labels(cells: dict[tuple[int, int], str]) -> list[str]:
    if not any(cells.values()):
        return [str(number) for number in range(1, len(cells) + 1)]
    labels: list[str] = []
    for place, written in cells.items():
        if not (label := " ".join(written.split())):
            raise _at(*place, _("is empty, and needs the name of a move"))
        if len(label) > 80 or not label.isprintable():
            raise _at(*place, _("must be a name of at most 80 ordinary characters"))
        if label in labels:
            raise _at(*place, _("the label “%(name)s” is used twice", name=label))
        labels.append(label)
    return labels


def _at(row: int, column: int, cause: Phrase) -> InputError:
    turns, letter = divmod(column, 26)
    name = f"{chr(64 + turns) if turns else ''}{chr(65 + letter)}{row + 1}"
    return InputError.because(
        _(
            "cell %(name)s (row %(row)s, column %(column)s): %(cause)s",
            name=name,
            row=row + 1,
            column=column + 1,
            cause=cause,
        )
    )
