"""Rows with too many or too few cells. sacct quotes nothing, so its text may hold anything."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement

from server_sim.io.tables.fields import normalised
from server_sim.io.tables.layout import Layout
from server_sim.io.tables.splitting import QUOTED_SEPARATORS, Row, cleaned

MAX_WAYS = 200
MAX_LINES_OF_A_ROW = 200

_FREE_TEXT = {
    *("jobname", "name", "constraints", "comment", "admincomment", "systemcomment", "extra"),
    *("submitline", "workdir", "nodelist"),
}
_RESOURCE = re.compile(r"([a-z][\w/:.-]*)=[\w.]+")


class RowMender:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._width = layout, len(layout.names)
        self._separator = layout.splitter.separator
        is_unquoted = self._separator == "|" or (
            layout.format == "sacct" and self._separator.strip()
        )
        names = (normalised(layout.heading_of(at)) for at in range(self._width))
        self.free_text = [at for at, name in enumerate(names) if is_unquoted and name in _FREE_TEXT]

    def with_line_breaks_joined(self, rows: Iterable[Row]) -> Iterator[Row]:
        """A short row that ends in free text goes on in the next line."""
        held: Row = (0, [])
        for line, cells in rows:
            if held[1] and len(cells) < self._width and line - held[0] < MAX_LINES_OF_A_ROW:
                line, cells = held[0], [*held[1], *cells[1:]]
            elif held[1]:
                yield held
            may_go_on = len(cells) - 1 in self.free_text and any(cells[:-1])
            held = (line, cells if may_go_on else [])
            if not may_go_on:
                yield line, cells
        if held[1]:
            yield held

    def mended(self, cells: list[str], example: Sequence[str]) -> list[str]:
        """`example` is a good row, if there has been one. It returns no cells if it cannot."""
        width, separator = self._width, self._separator
        if len(cells) > width and separator == "," and self._layout.format == "sacct":
            cells = _with_resources_joined(cells)
        if (surplus := len(cells) - width) <= 0:
            # Empty cells at a row's end come and go.
            may_be_trimmed = separator in QUOTED_SEPARATORS or (
                surplus == -1 and not self._layout.names[-1]
            )
            return cells + [""] * -surplus if may_be_trimmed else []
        if not self.free_text:
            return [] if any(map(cleaned, cells[width:])) else cells[:width]
        if math.comb(len(self.free_text) + surplus - 1, surplus) > MAX_WAYS:
            return []
        ways = combinations_with_replacement(self.free_text, surplus)
        return max(
            (self._joined(cells, way) for way in ways), key=lambda row: self._likeness(row, example)
        )

    def _joined(self, cells: list[str], places: Sequence[int]) -> list[str]:
        """The cell at each of the `places` takes in the one after it."""
        row = cells.copy()
        for at in dict.fromkeys(places):
            end = at + places.count(at) + 1
            row[at:end] = [self._separator.join(row[at:end])]
        return row

    def _likeness(self, row: Sequence[str], example: Sequence[str]) -> int:
        if not example:
            places = self._layout.places
            wordy = {places.get(field) for field in ("user", "partition")}
            return sum(row[at][:1].isdigit() != (at in wordy) for at in places.values())
        pairs = enumerate(zip(row, example, strict=True))
        return sum(_shape(a) == _shape(b) for at, (a, b) in pairs if at not in self.free_text)


def _with_resources_joined(cells: Sequence[str]) -> list[str]:
    """Such as cpu=8,mem=64G. A resource that comes again starts the next column."""
    row: list[str] = []
    seen: set[str] = set()
    for cell in cells:
        found = _RESOURCE.fullmatch(cell)
        if found and seen and found[1] not in seen and found[1] != "billing":
            row[-1] += f",{cell}"
            seen.add(found[1])
        else:
            row.append(cell)
            seen = {found[1]} if found else set()
    return row


@lru_cache(maxsize=1000)
def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell[:40]))
