"""Finding the labels and the payoffs in rows of cells, among titles, notes and empty lines."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from pydantic import TypeAdapter, ValidationError

from server_sim.errors import InputError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.io.numbers import DecimalMark
from server_sim.schema import Name
from server_sim.schema.messages import problems_in
from server_sim.theory.formats.cells import decimal_mark_in, looks_like_payoffs, payoffs_in
from server_sim.theory.normal_form.game import Game, check_size, numbered

# Room for both matrices of a game with the most moves, beside or below each other.
MAX_ROWS = 500
MAX_COLUMNS = 500

Grid = Sequence[Sequence[str]]

_NAME = TypeAdapter(Name)
_NO_VALUE = re.compile(r"\W*(n/?a|nan|none|null|tbd|x|inf|value|ref)?\W*", re.IGNORECASE)


def count_payoffs(grid: Grid) -> int:
    return sum(looks_like_payoffs(cell) for row in grid for cell in row)


def too_large() -> InputError:
    return InputError.because(
        _(
            "has more than %(rows)s rows or %(columns)s columns",
            rows=MAX_ROWS,
            columns=MAX_COLUMNS,
        )
    )


def game_in(grid: Grid, decimal_mark: DecimalMark) -> Game:
    if not count_payoffs(grid):
        raise InputError.because(
            _("no cell holds two payoffs. Write each cell in brackets, such as (3.2, 0.8)")
        )
    return _Layout(grid, decimal_mark).game()


class _Layout:
    """The payoffs are in the rows `_body`, and in the columns from `_left` up to `_right`."""

    def __init__(self, grid: Grid, decimal_mark: DecimalMark) -> None:
        self._decimal_mark = decimal_mark_in((cell for row in grid for cell in row), decimal_mark)
        self._rows = {
            number: row[: max(at for at, cell in enumerate(row) if cell) + 1]
            for number, row in enumerate(grid)
            if any(row)
        }
        paying = [
            (number, at)
            for number, row in self._rows.items()
            for at, cell in enumerate(row)
            if looks_like_payoffs(cell)
        ]
        self._left = min(at for _number, at in paying)
        self._body = [n for n in self._rows if paying[0][0] <= n <= paying[-1][0]]
        if self._is_a_broken_row(self._body[-1] + 1):
            self._body.append(self._body[-1] + 1)
        if self._is_a_broken_column(self._left - 1):
            self._left -= 1
        self._above = [number for number in self._rows if number < self._body[0]]
        self._remarks = [at for at in range(self._left, MAX_COLUMNS) if self._holds_words(at)]
        ends = Counter(map(self._end_of, self._body))
        header = self._rows[self._above[-1]] if self._above else ("",)
        headed = 0 if header[0] else len(header)
        self._right = max(ends, key=lambda end: (ends[end], end == headed, end))

    def game(self) -> Game:
        columns = range(self._left, self._right)
        check_size((len(self._body), len(columns)))
        payoffs = []
        for row in self._body:
            if (end := self._end_of(row)) > self._right:
                raise _at(row, end - 1, _("is beyond the end of the other rows"))
            payoffs += [self._payoffs(row, column) for column in columns]
        named_in = self._left - 1 if self._left else next(iter(self._remarks), MAX_COLUMNS)
        row_labels = {(row, named_in): self._cell(row, named_in) for row in self._body}
        moves = _labels(row_labels), _labels(self._header(columns)) or numbered(len(columns))
        return Game.parse({"moves": moves, "payoffs": payoffs})

    def _cell(self, row: int, column: int) -> str:
        cells = self._rows.get(row, ())
        return cells[column] if 0 <= column < len(cells) else ""

    def _payoffs(self, row: int, column: int) -> tuple[Fraction, Fraction]:
        try:
            return payoffs_in(self._cell(row, column), self._decimal_mark)
        except InputError as error:
            raise _at(row, column, error.problems[0].cause) from None

    def _end_of(self, row: int) -> int:
        filled = (at for at, cell in enumerate(self._rows[row]) if cell and at not in self._remarks)
        return max(filled, default=0) + 1

    def _holds_words(self, column: int) -> bool:
        cells = [cell for row in self._body if (cell := self._cell(row, column))]
        return bool(cells) and not any(_has_digits(c) or _NO_VALUE.fullmatch(c) for c in cells)

    def _is_a_broken_row(self, number: int) -> bool:
        """A last row with no good cell must be reported, and not taken for a note."""
        row = self._rows.get(number, ())
        is_lone_label = 0 < len(row) == self._left and re.fullmatch(r"\w+", row[-1])
        is_as_long = 1 < len(row) == len(self._rows[number - 1])
        return bool(is_lone_label) or is_as_long or any(map(_has_digits, row[self._left :]))

    def _is_a_broken_column(self, column: int) -> bool:
        """Likewise a first column, which would pass for labels if those were not beside it."""
        beside = {self._cell(row, column - 1) for row in self._body} - {""}
        cells = (self._cell(row, column) for row in self._body)
        return len(beside) == len(self._body) and all(map(_has_digits, cells))

    def _header(self, columns: range) -> dict[tuple[int, int], str]:
        """The labels of the columns, unless the row above the payoffs is a title."""
        if not self._above:
            return {}
        *earlier, row = self._above
        cells, corner = self._rows[row], self._cell(row, self._left - 1)
        if len(columns) > 1 and sum(map(bool, cells)) < 2:
            return {}
        is_under_labels = earlier and all(self._cell(earlier[-1], at) for at in columns)
        if corner and is_under_labels and not self._cell(earlier[-1], self._left - 1):
            for column in columns:
                if _has_digits(self._cell(row, column)):
                    self._payoffs(row, column)  # It is a first row with no good cell.
        for column in range(self._right, len(cells)):
            if cells[column] and column not in self._remarks:
                cause = _(
                    "is a label with no payoffs below it. If labels hold spaces, put two spaces or "
                    "a tab between the columns"
                )
                raise _at(row, column, cause)
        # A pasted table often loses the empty cell in its corner.
        lost = (
            bool(corner) and 1 < len(cells) == self._right - 1 and not re.search(r"[\\/]", corner)
        )
        return {(row, at - lost): self._cell(row, at - lost) for at in columns}


def _has_digits(cell: str) -> bool:
    return any(each.isnumeric() for each in cell)


def _labels(cells: dict[tuple[int, int], str]) -> list[str]:
    if not any(cells.values()):
        return numbered(len(cells))
    labels: list[str] = []
    for place, written in cells.items():
        if not written:
            raise _at(*place, _("is empty, and needs the name of a move"))
        try:
            label = _NAME.validate_python(" ".join(written.split()))
        except ValidationError as error:
            raise _at(*place, problems_in(error)[0].cause) from None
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
