"""The columns that matter, gathered from every row. Each distinct text is kept, and read, once."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from server_sim.engine.arrays import Flags, Floats, Indices
from server_sim.io.tables.fields import normalised
from server_sim.io.tables.layout import Layout, is_comment
from server_sim.io.tables.mending import RowMender
from server_sim.io.tables.splitting import QUOTED_SEPARATORS, Row, cleaned, is_rule

_NO_VALUE = {"", "-", "-1", "–", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "invalid"}
_TOTAL = re.compile(r"\s*((grand |sub)?totals?|sum|i alt):?\s*", re.IGNORECASE)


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


def read_columns(layout: Layout, lines: Iterable[str], *, keeps_job: bool = False) -> RawTable:
    """Columns that take much memory, and that only one format has a use for, are left out."""
    places = layout.places
    if not layout.own_places:
        job = normalised(layout.heading_of(places["job"])) if "job" in places else ""
        if not (keeps_job or layout.format == "sacct" or job in ("jobid", "jobidraw")):
            places.pop("job", None)
        if not (layout.format == "sacct" and layout.splitter.edges):
            places.pop("job_name", None)
    first = layout.first_line
    rows = layout.splitter.rows(islice(lines, first - 1, None), first)
    return gather_columns(layout, places, _whole_rows(rows, layout))


def gather_columns(layout: Layout, places: dict[str, int], rows: Iterable[Row]) -> RawTable:
    """A row with no cells is one that could not be read."""
    stores = [(at, dict[str, int](), array("i")) for at in places.values()]
    kept, misshapen, headers, totals = array("i"), list[int](), list[int](), list[int]()
    marker = next(iter(places.values()), 0)
    heading = layout.headings[marker] if layout.headings else None
    for line, cells in rows:
        if not cells:
            misshapen.append(line)
        elif heading and heading in cells[marker] and list(map(cleaned, cells)) == layout.headings:
            headers.append(line)
        elif "" in cells and _TOTAL.fullmatch(next(filter(None, cells), "")):
            totals.append(line)
        else:
            kept.append(line)
            last = cells
            for at, known, codes in stores:
                codes.append(known.setdefault(cells[at], len(known)))
    # With no cell empty, only the last row is taken for a total: a user may be called Sum.
    if len(kept) > 1 and layout.own_places and _TOTAL.fullmatch(last[0]):
        totals.append(kept.pop())
        for _at, _known, codes in stores:
            codes.pop()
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


def _whole_rows(rows: Iterable[Row], layout: Layout) -> Iterator[Row]:
    width, mender = len(layout.names), RowMender(layout)
    if mender.free_text and layout.splitter.separator not in QUOTED_SEPARATORS:
        rows = mender.with_line_breaks_joined(rows)
    example: list[str] = []
    for line, cells in rows:
        start = cells[0].strip()[:1] if cells else ""
        if not start.isalnum() and _is_filler(cells):
            continue
        if len(cells) == width:
            example = cells
            yield line, cells
        else:
            yield line, mender.mended(cells, example)


def _is_filler(cells: Sequence[str]) -> bool:
    return not any(map(cleaned, cells)) or is_comment(cells) or is_rule("".join(cells))
