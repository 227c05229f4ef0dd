"""Telling a job log's format and its columns from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.tables import fields
from server_sim.io.tables.layout import Format, Layout, holds_units, is_comment, ways_to_split
from server_sim.io.tables.options import MAX_COLUMNS
from server_sim.io.tables.splitting import SEPARATORS, Row, Splitter
from server_sim.schema import nearest
from server_sim.traces.readers import sacct, swf

ROWS_SHOWN = 6
_SWF_FACT = re.compile(r";\s*(\w+):\s*(-?\d{1,15})\b")
_NUMBER = re.compile(r"-?\d+([.,]\d*)?([eE][+-]?\d+)?")


def detect_layout(lines: Sequence[str], columns: Sequence[str]) -> Layout:
    """From the file's first lines, and the names that the user gave its columns."""
    if not any(line.strip() for line in lines):
        raise InputError.because(_("is empty"))
    tables = ways_to_split(lines, list(sacct.splitters_for(lines)))
    splitter = max(tables, key=lambda each: _fit(tables[each]))
    rows = tables[splitter]
    if (width := _usual_width(rows)) > MAX_COLUMNS:
        raise InputError.because(_("has more than %(most)s columns", most=MAX_COLUMNS))
    header = _header_in(rows, width)
    if header is None:
        rows = [row for row in rows if not is_comment(row[1])]
        start = next((at for at, row in enumerate(rows) if _is_full(row[1], width)), 0)
        headings, body = [], rows[start:]
    else:
        headings, body = rows[header][1], rows[header + 1 :]
        body = [row for row in body if not is_comment(row[1])]
        if body and holds_units(body[0][1]):
            units = body.pop(0)[1] + [""] * len(headings)
            headings = [
                f"{name} ({unit.strip('()[]')})" if unit and not fields.unit_of(name) else name
                for name, unit in zip(headings, units, strict=False)
            ]
    if not body:
        raise InputError.because(_("has no rows with jobs"))
    if len(headings or body[0][1]) < 3:
        raise InputError.because(_("is not a job log: it has no table of three columns or more"))
    is_swf = not headings and width == 18 and all(map(_NUMBER.fullmatch, body[0][1]))
    headings = list(swf.HEADINGS) if is_swf else headings
    names = named(headings, len(headings) or width, body[0][1], columns)
    is_of_nextflow = "task_id" in headings and {"realtime", "hash", "native_id"} & set(headings)
    if is_of_nextflow and not columns:
        names = _as_in_nextflow(headings, body[0][1])
    steps_at = _place_of_steps(body)
    if steps_at is not None and "job" not in fields.places_in(names):
        names = ["job" if at == steps_at else name for at, name in enumerate(names)]
    return Layout(
        format="swf"
        if is_swf
        else "sacct"
        if steps_at is not None
        else _format_of(headings, names, splitter),
        splitter=splitter,
        first_line=body[0][0],
        headings=headings,
        names=names,
        first_rows=[
            (cells + [""] * len(names))[: len(names)] for _line, cells in body[:ROWS_SHOWN]
        ],
        facts={m[1].lower(): int(m[2]) for line in lines if (m := _SWF_FACT.match(line.strip()))},
    )


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(cells) for _line, cells in rows if not is_comment(cells))
    return max(widths, key=lambda width: (width > 2, widths[width], width), default=0)


def _fit(rows: Sequence[Row]) -> tuple[int, int]:
    """The right separator shows the most known headings, and gives rows of one width."""
    width = _usual_width(rows)
    header = _known_header(rows, width)
    known = 0 if header is None else fields.count_known(rows[header][1])
    return known, sum(len(cells) == width > 2 and not is_comment(cells) for _line, cells in rows)


def _known_header(rows: Sequence[Row], width: int) -> int | None:
    def likeness(at: int) -> tuple[int, int]:
        cells = rows[at][1]
        could_be = len(cells) == width if is_comment(cells) else len(cells) >= width / 2
        is_wordy = not any(cell[:1].isdigit() for cell in cells)
        known = fields.count_known(cells) if could_be else 0
        return (known if is_wordy or known > 2 else 0), -at

    best = max(range(min(len(rows), 100)), key=likeness, default=None)
    return best if best is not None and likeness(best)[0] >= 2 else None


def _header_in(rows: Sequence[Row], width: int) -> int | None:
    if (known := _known_header(rows, width)) is not None:
        return known
    full = (at for at, (_line, row) in enumerate(rows) if _is_full(row, width))
    first = next((at for at in full if not is_comment(rows[at][1])), None)
    is_wordy = first is not None and not any(re.match(r"[-+.]?\d", cell) for cell in rows[first][1])
    return first if is_wordy else None


def _is_full(cells: Sequence[str], width: int) -> bool:
    return len(cells) >= width - 1 and sum(map(bool, cells)) >= 3


def named(headings: list[str], width: int, row: list[str], columns: Sequence[str]) -> list[str]:
    if not columns:
        return headings or [""] * width
    if all("=" in each for each in columns):
        return _renamed(headings or [""] * width, columns)
    # The last separator of `sacct -p` ends a column, and starts none.
    is_one_short = len(columns) == width - 1 and not (headings or row)[-1]
    if len(columns) != width and not is_one_short:
        cause = _(
            "%(given)s names are given, but the file has %(width)s columns",
            given=len(columns),
            width=width,
        )
        raise InputError.because(cause, "columns")
    return [*columns, *[""] * is_one_short]


def _renamed(headings: list[str], pairs: Sequence[str]) -> list[str]:
    places = {str(at + 1): at for at in range(len(headings))}
    places |= {fields.normalised(heading): at for at, heading in enumerate(headings) if heading}
    chosen = {}
    for name, heading in (pair.split("=", 1) for pair in pairs):
        if (meaning := fields.meaning_of(name)) is None:
            cause = _(
                "“%(name)s” is no field; did you mean “%(field)s”?",
                name=name,
                field=nearest(name.lower(), fields.FIELDS) or "runtime",
            )
            raise InputError.because(cause, "columns")
        if fields.normalised(heading) not in places:
            raise InputError.because(_("no column is called “%(name)s”", name=heading), "columns")
        chosen[places[fields.normalised(heading)]] = (name, meaning.field)
    taken = {field for _name, field in chosen.values()}
    kept = (
        "" if (m := fields.meaning_of(each)) and m.field in taken else each for each in headings
    )
    return [chosen[at][0] if at in chosen else each for at, each in enumerate(kept)]


def _place_of_steps(rows: Sequence[Row]) -> int | None:
    """Unless the steps of sacct's jobs are known as such, each would count as a job again."""
    places = (
        at for _line, row in rows for at, cell in enumerate(row) if sacct.STEP.fullmatch(cell)
    )
    return next(places, None)


def _as_in_nextflow(headings: list[str], row: list[str]) -> list[str]:
    """In its trace, `duration` includes the wait. With trace.raw, times are in milliseconds."""
    submit = dict(zip(headings, row, strict=False)).get("submit", "")
    is_raw = submit.isdigit() and len(submit) > 11
    unit = "_ms" * is_raw
    meanings = {
        "realtime": f"runtime{unit}",
        "duration": "" if "realtime" in headings else f"runtime{unit}",
        "time": f"requested_time{unit}",
        "memory": "requested_memory" + "_bytes" * is_raw,
        "peak_rss": "memory" + "_bytes" * is_raw,
    }
    return [meanings.get(each, each) for each in headings]


def _format_of(headings: list[str], names: list[str], splitter: Splitter) -> Format:
    places = fields.places_in(names)
    if {"interval", "cpu_seconds"} <= places.keys():
        return "record"
    is_split_alike = splitter.separator == "|" or splitter.separator not in SEPARATORS
    has_its_names = fields.are_of_sacct([*headings, *names], is_split_as_sacct_does=is_split_alike)
    is_like_sacct = splitter.separator == "|" and not headings and "job" in places
    return "sacct" if is_like_sacct or has_its_names else "table"
