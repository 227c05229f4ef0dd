"""Any table with a header, read as leniently as a job log."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import IO

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.tables import fields
from server_sim.io.tables.columns import Column, RawTable, read_columns
from server_sim.io.tables.fields import Vocabulary
from server_sim.io.tables.layout import (
    LINES_LOOKED_AT,
    Layout,
    holds_units,
    is_comment,
    ways_to_split,
)
from server_sim.io.tables.options import MAX_COLUMNS, ReadOptions
from server_sim.io.tables.quantities import NumberFormat
from server_sim.io.tables.splitting import Row, Splitter
from server_sim.io.tables.timestamps import TimestampParser, holds_times_of_day, time_of_day
from server_sim.io.tables.unpacking import as_text, lines_of

MAX_OTHER_COLUMNS = 30
ROWS_THAT_MAY_BE_A_HEADER = 50
_NUMBER_OR_DATE = re.compile(r"\d[\d\s.,:/TZ+-]*")
_TIMES = ("time", "date", "start", "end")


@dataclass(frozen=True)
class Sheet:
    """A column that holds no field of the vocabulary goes by its `plain` heading."""

    table: RawTable
    separator: str
    reading: ReadOptions

    @property
    def columns(self) -> dict[str, Column]:
        return self.table.columns

    def __len__(self) -> int:
        return len(self.table.lines)

    def check_has(self, *any_of: str) -> None:
        if not self.columns.keys() & any_of:
            cause = _(
                "no column is known to hold %(missing)s; say which does. The columns are %(names)s",
                missing=any_of[0],
                names=", ".join(each.heading for each in self.columns.values())[:300],
            )
            raise InputError.because(cause, "columns")

    def seconds(self, name: str) -> Floats:
        is_sacct = self.separator == "|"
        return self.numbers.seconds(self.columns[name], self.reading.time_unit, is_sacct=is_sacct)

    def moments(self, name: str) -> Floats:
        """The date may be in a column apart."""
        column, date = self.columns.get(name), self.columns.get("date")
        if column and date and holds_times_of_day(column):
            return self._clock.read(date) + column.read(time_of_day)
        if column := column or date:
            return self._clock.read(column)
        return np.full(len(self), np.nan)

    @cached_property
    def numbers(self) -> NumberFormat:
        amounts = (column for name, column in self.columns.items() if name not in _TIMES)
        only_digits = (c for c in amounts if all(t.count(".") + t.count(",") < 2 for t in c.texts))
        return NumberFormat.of(only_digits, self.separator, self.reading.decimal_mark)

    @cached_property
    def _clock(self) -> TimestampParser:
        times = [column for name, column in self.columns.items() if name in _TIMES]
        return TimestampParser.of(times, self.numbers, self.reading.date_order)


def read_sheet(
    file: IO[bytes], vocabulary: Vocabulary, reading: ReadOptions, only_column: str = ""
) -> Sheet:
    """`only_column` is what a file of one column holds, with or without a header."""
    with as_text(file, vocabulary) as text:
        lines = list(islice(lines_of(text), LINES_LOOKED_AT))
        if not any(line.strip() for line in lines):
            raise InputError.because(_("is empty"))
        layout = _layout(lines, vocabulary, dict(_pairs(reading, vocabulary)), only_column)
        return Sheet(read_columns(layout, lines_of(text)), layout.splitter.separator, reading)


def _pairs(reading: ReadOptions, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    for each in reading.columns:
        name, _sign, heading = each.partition("=")
        if not (heading and (meaning := fields.meaning_of(name, vocabulary))):
            cause = _(
                "write field=heading, with one of %(keys)s", keys=", ".join(vocabulary.fields)
            )
            raise InputError.because(cause, "columns")
        yield fields.normalised(heading), meaning.field


def _layout(
    lines: Sequence[str], vocabulary: Vocabulary, stated: dict[str, str], only_column: str
) -> Layout:
    def likeness(rows: Sequence[Row], at: int) -> tuple[bool, int, int, int]:
        """A header is as wide as the rows below it, and a title is not."""
        cells = rows[at][1]
        below = [row for _line, row in rows[at + 1 : at + 21] if not is_comment(row)]
        if any(map(_NUMBER_OR_DATE.fullmatch, cells)) or not below:
            return False, 0, 0, 0
        known = fields.count_known(cells, vocabulary) + sum(
            fields.normalised(c) in stated for c in cells
        )
        alike = sum(len(row) == len(cells) for row in below)
        fits = all(len(row) <= len(cells) or not any(row[len(cells) :]) for row in below[:3])
        return fits and (known > 0 or len(cells) > 1), known, alike * sum(map(bool, cells)), -at

    tables = ways_to_split(lines)
    tried = [
        (s, at) for s, rows in tables.items() for at in range(len(rows[:ROWS_THAT_MAY_BE_A_HEADER]))
    ]
    splitter, at = max(tried, key=lambda way: likeness(tables[way[0]], way[1]))
    rows = tables[splitter]
    if only_column and not all(likeness(rows, at)[:2]) and _has_one_column(lines):
        first = next((n for n, line in enumerate(lines, 1) if line.strip()[:1].isdigit()), 1)
        return Layout("table", Splitter("\t"), first, [], [only_column], [], {}, {only_column: 0})
    if not likeness(rows, at)[0]:
        cause = _(
            "needs a header, and rows below it. Known are %(keys)s",
            keys=", ".join(vocabulary.fields),
        )
        raise InputError.because(cause)
    headings, (first, cells) = rows[at][1], rows[at + 1]
    if len(headings) > MAX_COLUMNS:
        raise InputError.because(_("has more than %(most)s columns", most=MAX_COLUMNS))
    if holds_units(cells) and any(cell[:1] in "([" for cell in cells if cell):
        headings = [
            f"{name} {unit}".strip()
            for name, unit in zip(headings, cells + [""] * len(headings), strict=False)
        ]
        first += 1
    return Layout(
        "table", splitter, first, headings, headings, [], {}, _places(headings, vocabulary, stated)
    )


def _has_one_column(lines: Sequence[str]) -> bool:
    """A comma between digits alone is a decimal mark."""
    return not any(
        re.search("[,;\t|]", line) and not re.fullmatch(r"\d+,\d+\s*", line) for line in lines
    )


def _places(headings: list[str], vocabulary: Vocabulary, stated: dict[str, str]) -> dict[str, int]:
    names = list(map(fields.normalised, headings))
    places = {stated[name]: at for at, name in enumerate(names) if name in stated}
    known = fields.places_in(headings, vocabulary)
    places = {field: at for field, at in known.items() if at not in places.values()} | places
    others = [
        (name, at)
        for at, name in enumerate(names)
        if name and at not in places.values() and not fields.meaning_of(headings[at], vocabulary)
    ]
    return dict(others[:MAX_OTHER_COLUMNS]) | places
