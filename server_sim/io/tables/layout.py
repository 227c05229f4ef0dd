"""How a table is laid out: its separator, where its rows start, and what each column is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from server_sim.errors import InputError
from server_sim.io.tables import fields
from server_sim.io.tables.options import MAX_COLUMNS
from server_sim.io.tables.splitting import SEPARATORS, Row, Splitter, cleaned, fixed_width, is_rule

Format = Literal[
    "swf", "sacct", "record", "table", "jobcomp", "pbs", "grid_engine", "lsf", "pidstat", "atop"
]

LINES_LOOKED_AT = 400


@dataclass(frozen=True)
class Layout:
    """`headings` are the file's own, if it has any. `names` are what the columns were taken as."""

    format: Format
    splitter: Splitter
    first_line: int
    headings: list[str]
    names: list[str]
    first_rows: list[list[str]]
    facts: dict[str, int] = field(default_factory=dict)
    # For a table that is no job log.
    own_places: dict[str, int] = field(default_factory=dict)

    @property
    def places(self) -> dict[str, int]:
        return dict(self.own_places) or fields.places_in(self.names)

    @property
    def holds_samples(self) -> bool:
        return {"interval", "cpu_seconds"} <= self.places.keys()

    def heading_of(self, place: int) -> str:
        return (self.headings and self.headings[place]) or self.names[place]

    def unit_of(self, place: int) -> str:
        return fields.unit_of(self.names[place]) or fields.unit_of(self.heading_of(place))


def ways_to_split(
    lines: Sequence[str], first: Sequence[Splitter] = ()
) -> dict[Splitter, list[Row]]:
    """Of two ways that fit as well, the earlier is to be taken."""
    return {splitter: _rows(splitter, lines) for splitter in (*first, *_splitters(lines))}


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].lstrip().startswith(("#", ";", "```", "sep="))


def _splitters(lines: Sequence[str]) -> list[Splitter]:
    rules = (line for line in lines if is_rule(line) and re.fullmatch(r" *(-+ +){2,}-+\s*", line))
    return [*map(fixed_width, list(rules)[:1]), *map(Splitter, SEPARATORS)]


def _rows(splitter: Splitter, lines: Sequence[str]) -> list[Row]:
    rows: list[Row] = []
    try:
        for line, cells in splitter.rows("\n" if is_rule(each) else each for each in lines):
            if any(tidy := [cleaned(cell) for cell in cells[: MAX_COLUMNS + 1]]):
                rows.append((line, tidy))
    except InputError:
        # It may be the wrong separator. With the right one, it is reported when all is read.
        pass
    return rows


def holds_units(cells: Sequence[str]) -> bool:
    """A second row of the header."""
    filled = [cell for cell in cells if cell not in ("", "-")]
    return bool(filled) and all(
        re.fullmatch(r"[(\[].*[)\]]", c) or fields.unit_of(c) == c.lower() for c in filled
    )
