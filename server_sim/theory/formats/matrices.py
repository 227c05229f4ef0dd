"""Tables in which each payoff has a cell of its own: two matrices, or one with two of each line."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, product, takewhile, zip_longest

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.numbers import DecimalMark
from server_sim.schema.exact_numbers import exact
from server_sim.theory.formats.cells import decimal_mark_in, is_one_number
from server_sim.theory.formats.grids import Grid
from server_sim.theory.normal_form.game import Game, check_size, numbered

ONE_PAYOFF_ONLY = _(
    "has one number in each cell, and a game needs a payoff for each player. Write each cell as "
    "(3, 2), or put B’s matrix below A’s after an empty line, with the same labels. In a zero-sum "
    "game, B’s numbers are A’s with the other sign"
)

_SIZE = re.compile(r"^\s*(\d\d?)[ \t]+(\d\d?)\s*$", re.MULTILINE)
_TOTAL, _HAS_A_DIGIT = re.compile(r"(?i)totals?|sum|i alt"), re.compile(r"\d")
_OF_A, _OF_B = (re.compile(rf"(?i)\b({each})\b") for each in ("a|1|row", "b|2|column"))


@dataclass(frozen=True)
class Matrix:
    """A label is empty where there is none. `headers` are the rows above it, the nearest last."""

    cells: list[list[str]]
    rows: list[str]
    headers: list[list[str]]
    title: str = ""

    @property
    def columns(self) -> list[str]:
        return self.headers[-1] if self.headers else [""] * len(self.cells[0])

    def transposed(self) -> "Matrix":
        return Matrix(list(map(list, zip(*self.cells, strict=True))), self.columns, [self.rows])

    def of_rows(self, chosen: slice) -> "Matrix":
        return Matrix(self.cells[chosen], self.rows[chosen], self.headers)


def as_lrsnash_writes(text: str) -> Game | None:
    """The numbers of rows and columns, then A's matrix and then B's."""
    if not (size := _SIZE.search(text)) or re.search(r"(?m)^\s*[-+\d]", text[: size.start()]):
        return None
    height, width = int(size[1]), int(size[2])
    lines = (line.split() for line in text[size.end() :].splitlines())
    rows = [row for row in lines if row and row[0][0] not in "*#"]
    if not rows or len(rows) != 2 * height or any(len(row) != width for row in rows):
        return None
    if not all(is_one_number(each) and "," not in each for row in rows for each in row):
        return None
    a, b = (Matrix(each, [""] * height, []) for each in (rows[:height], rows[height:]))
    return _game(a, b, "point")


def matrices_in(grid: Grid) -> list[Matrix]:
    """Each run of rows that end in numbers. It is empty if their lengths differ."""
    rows = [_trimmed(row) for row in _one_below_the_other(_without_extras(grid))]
    found = list(_runs(rows))
    if len(found) > 2 or all(each and len(each.cells) == 1 for each in found):
        # The empty lines are only spacing.
        found = list(_runs([row for row in rows if row]))
    matrices = [each for each in found if each]
    return matrices if len(matrices) == len(found) else []


def count_numbers(matrices: Sequence[Matrix]) -> int:
    """Of those that have two columns or more."""
    return sum(
        sum(map(is_one_number, row)) for each in matrices for row in each.cells if len(row) > 1
    )


def game_in_matrices(matrices: Sequence[Matrix], decimal_mark: DecimalMark) -> Game | None:
    """None unless the layout itself shows whose payoff each number is."""
    pair = _in_order(*matrices) if len(matrices) == 2 else None
    if len(matrices) == 1:
        pair = _as_a_list(matrices[0]) or _by_rows(matrices[0]) or _by_columns(matrices[0])
    return _game(*pair, decimal_mark) if pair else None


def _one_below_the_other(grid: Grid) -> Grid:
    """Two tables that stand side by side have an empty column between them."""
    is_filled = [any(column) for column in zip_longest(*grid, fillvalue="")]
    starts = [at for at, own in enumerate(is_filled) if own and not (at and is_filled[at - 1])]
    if len(starts) != 2:
        return grid
    left, right = [row[: starts[1]] for row in grid], [row[starts[1] :] for row in grid]
    if all(is_one_number(row[0]) for row in right if any(map(is_one_number, row))):
        # The labels of the rows stand once, for both.
        labels = len(_trimmed(max(left, key=lambda row: len(_trimmed(row))))) - sum(
            is_filled[starts[1] :]
        )
        right = [[*one[:labels], *other] for one, other in zip(left, right, strict=True)]
    return [*left, [], *right]


def _trimmed(row: Sequence[str]) -> list[str]:
    return list(row[: max((at + 1 for at, cell in enumerate(row) if cell), default=0)])


def _holds_numbers(row: Sequence[str]) -> bool:
    """A row with one bad cell must be reported, and not be taken for a note."""
    count = sum(map(is_one_number, row))
    return len(row) > 1 and count > 0 and (is_one_number(row[-1]) or 2 * count >= len(row) - 1)


def _runs(rows: list[list[str]]) -> Iterator[Matrix | None]:
    above: list[list[str]] = []
    for is_numeric, run in groupby(rows, _holds_numbers):
        if not is_numeric:
            above = [row for row in run if row]
        # A title such as "Player 1" ends in a number too.
        elif len(body := list(run)) > 1 or sum(map(is_one_number, body[0])) > 1:
            yield _matrix(body, above)


def _matrix(body: list[list[str]], above: list[list[str]]) -> Matrix | None:
    if len(body) > 1 and len(body[0]) == 2 < len(body[1]) and not is_one_number(body[0][0]):
        above, body = [body[0]], body[1:]
    if len(body) > 1 and not body[0][0] and all(row[0] for row in body[1:]):
        above, body = [*above, body[0]], body[1:]  # Its moves are named by numbers.
    if len({len(row) for row in body}) > 1:
        return None
    columns = list(zip(*body, strict=True))
    first = next(at for at, column in enumerate(columns) if any(column))
    has_corner = bool(above) and len(above[-1]) > 1 and above[-1][first : first + 1] == [""]
    left = first + (has_corner or not all(map(is_one_number, columns[first])))
    while left < len(columns) - 1 and not any(map(is_one_number, columns[left])):
        left += 1
    width = len(columns) - left
    headers = [
        # A pasted table often loses the empty cell in its corner.
        row if len(row) == width and row[0] else (row[left:] + [""] * width)[:width]
        for row in above[-2:]
        if sum(map(bool, row)) > 1
    ]
    labels = ["\n".join(row[first:left]) for row in body]
    titles = (next(filter(None, row)) for row in above[::-1] if row[0] or sum(map(bool, row)) == 1)
    return (
        Matrix([row[left:] for row in body], labels, headers, next(titles, "")) if width else None
    )


def _without_extras(grid: Grid) -> Grid:
    """Totals are no moves, and a last column of remarks holds no payoffs."""
    rows = [row for at, row in enumerate(grid) if not _is_a_total(row, grid[:at])]
    columns = list(zip_longest(*rows, fillvalue=""))
    while columns and (
        not any(map(_HAS_A_DIGIT.search, columns[-1])) or "total" in map(str.lower, columns[-1])
    ):
        columns.pop()
    return list(zip(*columns, strict=True))


def _is_a_total(row: Sequence[str], above: Grid) -> bool:
    """A move may be called Sum too, so its numbers must be the sums of those above."""
    if not _TOTAL.fullmatch(next(filter(None, row), "")):
        return False
    body = takewhile(lambda each: _holds_numbers(_trimmed(each)), reversed(above))
    for total, *parts in zip(row, *body, strict=False):
        with suppress(InputError):
            if exact(total) != sum(map(exact, parts)):
                return False
    return True


def _alike(one: Sequence[str], other: Sequence[str]) -> bool:
    return [each.casefold() for each in one] == [each.casefold() for each in other]


def _in_order(first: Matrix, second: Matrix) -> tuple[Matrix, Matrix] | None:
    if not _alike(first.rows, second.rows) and _alike(first.rows, second.columns):
        second = second.transposed()
    has_other_columns = any(second.columns) and not _alike(first.columns, second.columns)
    is_as_wide = len(first.columns) == len(second.columns)
    if not _alike(first.rows, second.rows) or has_other_columns or not is_as_wide:
        return None
    is_reversed = _OF_B.search(first.title) and _OF_A.search(second.title)
    if is_reversed and not _OF_A.search(first.title):
        return Matrix(second.cells, first.rows, first.headers), first
    return first, second


def _by_rows(both: Matrix) -> tuple[Matrix, Matrix] | None:
    """The labels show that each move has two rows: one after the other, or in two halves."""
    labels, half = both.rows, len(both.rows) // 2
    if not any(labels) or len(labels) % 2:
        return None
    moves, seconds = labels[::2], labels[1::2]
    if all(moves) and len(set(moves)) == half and (seconds == moves or not any(seconds)):
        return both.of_rows(slice(0, None, 2)), both.of_rows(slice(1, None, 2))
    if labels[:half] == labels[half:] and len(set(labels)) == half:
        return both.of_rows(slice(half)), both.of_rows(slice(half, None))
    return None


def _by_columns(both: Matrix) -> tuple[Matrix, Matrix] | None:
    """Of two headers, one names the moves and the other the players."""
    players = [each for each in both.headers if _players_in(each)] if len(both.headers) == 2 else []
    moves = next((each for each in both.headers[::-1] if each not in players[-1:]), None)
    if not moves or (len(both.headers) == 2 and not players):
        return None
    if not (pair := _by_rows(Matrix(both.transposed().cells, moves, [both.rows]))):
        return None
    a, b = pair[::-1] if players and _OF_B.search(players[-1][0]) else pair
    return a.transposed(), b.transposed()


def _players_in(header: list[str]) -> bool:
    names = set(filter(None, header))
    return len(names) == 2 and all(any(map(own.search, names)) for own in (_OF_A, _OF_B))


def _as_a_list(listed: Matrix) -> tuple[Matrix, Matrix] | None:
    """A row for each pair of moves: A's move, B's move, A's payoff and B's."""
    pairs = [tuple(each.split("\n")) for each in listed.rows]
    if len(listed.columns) != 2 or any(len(each) != 2 or not all(each) for each in pairs):
        return None
    rows, columns = (list(dict.fromkeys(each)) for each in zip(*pairs, strict=True))
    if len(columns) < 2 or sorted(pairs) != sorted(product(rows, columns)):
        return None
    payoffs = dict(zip(pairs, listed.cells, strict=True))
    a, b = ([[payoffs[r, c][player] for c in columns] for r in rows] for player in range(2))
    return Matrix(a, rows, [columns]), Matrix(b, rows, [columns])


def _game(a: Matrix, b: Matrix, decimal_mark: DecimalMark) -> Game:
    check_size((len(a.rows), len(a.columns)))
    pairs = [
        pair for rows in zip(a.cells, b.cells, strict=True) for pair in zip(*rows, strict=True)
    ]
    mark = decimal_mark_in(map("; ".join, pairs), decimal_mark)
    labels = ([" ".join(label.split()) for label in each] for each in (a.rows, a.columns))
    return Game.parse(
        {
            "moves": [each if all(each) else numbered(len(each)) for each in labels],
            "payoffs": [[exact(payoff, mark) for payoff in pair] for pair in pairs],
        }
    )
