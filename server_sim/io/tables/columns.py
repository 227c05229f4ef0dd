"""The columns that matter, gathered from every row. Each distinct text is kept, and read, once."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from server_sim.engine.arrays import Flags, Floats, Indices
from server_sim.io.tables.fields import normalised
from server_sim.io.tables.layout import Layout, is_comment
from server_sim.io.tables.splitting import cleaned, is_rule

_NO_VALUE = {"", "-", "-1", "–", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "invalid"}
_TOTAL = re.compile(r"\s*((grand |sub)?totals?|sum|i alt):?\s*", re.IGNORECASE)
_FREE_TEXT = {"jobname", "name", "constraints", "comment", "admincomment", "submitline", "workdir"}


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    unit: str
    texts: list[str]
    codes: Indices
    lines: Indices

    def read(self, parse: Callable[[str], float]) -> Floats:
        """NaN where there is no value, or none that can be read."""
        values = (np.nan if is_blank(text) else parse(text) for text in self.texts)
        read = np.fromiter(values, np.float64, len(self.texts))
        read[np.isinf(read)] = np.nan
        return read[self.codes]

    def where(self, holds: Callable[[str], object]) -> Flags:
        return np.fromiter(map(bool, map(holds, self.texts)), np.bool_, len(self.texts))[self.codes]

    def text_at(self, row: int) -> str:
        return self.texts[int(self.codes[row])][:60]

    def line_of(self, text: str) -> int:
        return int(self.lines[(self.codes == self.texts.index(text)).argmax()])


@dataclass(frozen=True, eq=False)
class RawTable:
    """`lines` has the line of each row. The rows of the other lists are in no column."""

    columns: dict[str, Column]
    lines: Indices
    misshapen_lines: list[int]
    header_lines: list[int]
    total_lines: list[int]


def is_blank(text: str) -> bool:
    return len(text) < 8 and text.lower() in _NO_VALUE


def read_columns(layout: Layout, lines: Iterable[str]) -> RawTable:
    places = layout.places
    if layout.format != "sacct" and not layout.own_places:
        places.pop("job", None)
    stores = [(at, dict[str, int](), array("i")) for at in places.values()]
    kept, misshapen, headers, totals = array("i"), list[int](), list[int](), list[int]()
    width, first = len(layout.names), layout.first_line
    marker = next(iter(places.values()))
    heading = layout.headings[marker] if layout.headings else None
    example: list[str] = []
    for line, cells in layout.splitter.rows(islice(lines, first - 1, None), first):
        start = cells[0].strip()[:1] if cells else ""
        if not start.isalnum() and _is_filler(cells):
            continue
        if len(cells) != width:
            if (mended := _mended(cells, layout, example)) is None:
                misshapen.append(line)
                continue
            cells = mended
        else:
            example = cells
        if heading and heading in cells[marker] and list(map(cleaned, cells)) == layout.headings:
            headers.append(line)
            continue
        if "" in cells and _TOTAL.fullmatch(next(filter(None, cells))):
            totals.append(line)
            continue
        kept.append(line)
        for at, known, codes in stores:
            codes.append(known.setdefault(cells[at], len(known)))
    numbers = np.array(kept, np.intp)
    columns = {
        field: Column(
            layout.heading_of(at)[:60],
            layout.unit_of(at),
            [cleaned(text) for text in known],
            np.array(codes, np.intp),
            numbers,
        )
        for field, (at, known, codes) in zip(places, stores, strict=True)
    }
    return RawTable(columns, numbers, misshapen, headers, totals)


def _is_filler(cells: Sequence[str]) -> bool:
    return not any(map(cleaned, cells)) or is_comment(cells) or is_rule("".join(cells))


def _mended(cells: list[str], layout: Layout, example: list[str]) -> list[str] | None:
    """Empty cells at a row's end come and go. In sacct's output, text may hold the separator."""
    width, separator = len(layout.names), layout.splitter.separator
    if (surplus := len(cells) - width) < 0:
        may_be_trimmed = separator in ("\t", ";", ",") or (surplus == -1 and not layout.names[-1])
        return cells + [""] * -surplus if may_be_trimmed else None
    names = [normalised(layout.heading_of(at)) for at in range(width)] if separator == "|" else []
    ways = [
        [*cells[:at], "|".join(cells[at : at + surplus + 1]), *cells[at + surplus + 1 :]]
        for at, name in enumerate(names)
        if name in _FREE_TEXT
    ]
    if not ways:
        return None if any(map(cleaned, cells[width:])) else cells[:width]

    def likeness(row: list[str]) -> int:
        if not example:
            return sum(row[at][:1].isdigit() for f, at in layout.places.items() if f != "user")
        return sum(_shape(one) == _shape(other) for one, other in zip(row, example, strict=True))

    return max(ways, key=likeness) if len(ways) > 1 else ways[0]


@lru_cache(maxsize=1000)
def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell[:40]))
