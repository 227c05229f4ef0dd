"""Counts, lengths of time and amounts of memory, as logs and spreadsheets write them."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.errors import InputError
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.io.numbers import AMBIGUOUS, mark_shown_by, parse_number
from server_sim.io.tables.columns import Column
from server_sim.io.tables.fields import GIGABYTES_IN, SECONDS_IN
from server_sim.io.tables.options import ReadOptions

# A typical job of less is likelier to be in hours or minutes, if the server then stands idle.
SHORT_IF_BARE = 50

_BARE = re.compile(r"[\d.,'’\s]+")
_CLOCK = re.compile(
    r"(?:(\d{1,6})(?:-|\s*d(?:ays?)?,?\s*))?(\d{1,9}):(\d\d?)(?::(\d\d?))?([.,]\d+)?", re.IGNORECASE
)
_AMOUNT = re.compile(r"([\d.,]{1,30})\s*([a-z]{1,12})[\s,]*")
_MEMORY = re.compile(r"([\d.,'’\s]+(?:e[+-]?\d+)?)\s*([kmgtp]i?b?|b|bytes)?([cn]?)\??")
# What a spreadsheet makes of a length of time when it is saved as a date.
_SINCE_1900 = re.compile(r"(1899-12-3[01]|1900-01-\d\d)[ T](\d\d:\d\d:\d\d)")


@dataclass(frozen=True)
class NumberFormat:
    """How one file writes its numbers. `decimal_mark` is empty if nothing in it shows which."""

    decimal_mark: str
    separator: str

    @classmethod
    def of(cls, columns: Iterable[Column], separator: str, stated: str | None) -> "NumberFormat":
        if stated:
            return cls({"point": ".", "comma": ","}[stated], separator)
        marks = {_mark_shown(column) for column in columns} - {""}
        return cls(marks.pop() if len(marks) == 1 else "", separator)

    def mark_for(self, column: Column, *, is_count: bool = False) -> str:
        if mark := self.decimal_mark or _mark_shown(column):
            return mark
        open_to_doubt = (
            m for text in column.texts if len(text) > 4 and (m := AMBIGUOUS.match(text))
        )
        if (found := next(open_to_doubt, None)) is None:
            return "."
        if any(len(text) > 3 and text.isdigit() for text in column.texts):
            return found[1]
        if is_count:
            is_formatted = all(found[1] in text for text in column.texts if text)
            is_whole = found[0].endswith("000")
            return found[1] if is_formatted and is_whole else {".": ",", ",": "."}[found[1]]
        if found[1] == "." and self.separator != ";":
            return "."
        cause = _(
            "line %(line)s: “%(text)s” could mean %(whole)s or %(decimal)s; say which the decimal "
            "mark is",
            line=column.line_of(found.string),
            text=found[0],
            whole=found[0].replace(found[1], ""),
            decimal=found[0].replace(",", "."),
        )
        raise InputError.because(cause, "decimal_mark")

    def plain(self, column: Column) -> Floats:
        mark = self.mark_for(column)
        return column.read(lambda text: parse_number(text, mark))

    def counts(self, column: Column) -> Floats:
        mark = self.mark_for(column, is_count=True)

        def count(text: str) -> float:
            if resources := re.search(r"\bn?cpus?=([\d.]+K?)", text):
                text = resources[1]
            # sacct shortens 2048 to 2K.
            if text.endswith("K"):
                return float(np.round(parse_number(text[:-1], mark) * 1024))
            return parse_number(re.sub(r"(?i)\s*(cores?|cpus?)$", "", text), mark)

        return column.read(count) / (1000 if column.unit == "milli" else 1)

    def seconds(self, column: Column, unit: str | None, *, is_sacct: bool = False) -> Floats:
        """`unit` is for bare numbers, and says whether 1:30 is hours or minutes."""
        scale = SECONDS_IN.get(unit or column.unit)
        mark = self.mark_for(column)

        def length(text: str) -> float:
            if ":" not in text:
                bare = parse_number(text, mark)
                return _with_units(text.lower(), mark) if math.isnan(bare) else bare * (scale or 1)
            if dated := _SINCE_1900.fullmatch(text):
                days = int(dated[1][-2:]) * dated[1].startswith("1900")
                text = f"{days}-{dated[2]}"
            if (clock := _CLOCK.fullmatch(text)) is None:
                return math.nan
            days_text, first, second, third, fraction = clock.groups()
            if third is None and days_text is None:
                if not (is_sacct or scale or fraction):
                    raise _hours_or_minutes(column, text)
                if scale != 3600:
                    first, second, third = "0", first, second
            whole = (int(days_text or 0) * 24 + int(first)) * 3600 + int(second) * 60
            return whole + int(third or 0) + float((fraction or "0").replace(",", "."))

        return column.read(length)

    def gigabytes(self, column: Column, unit: str, cores: Floats, nodes: Floats) -> Floats:
        """sacct ends an amount in `c` if it is for each core, and in `n` if for each node."""
        mark, scale = self.mark_for(column), GIGABYTES_IN.get(column.unit) or GIGABYTES_IN[unit]

        def size(text: str) -> float:
            found = _MEMORY.fullmatch(text[:60].lower())
            return (
                parse_number(found[1], mark) * GIGABYTES_IN.get(found[2], scale)
                if found
                else math.nan
            )

        per_core, per_node = (column.where(lambda text: text.endswith(end)) for end in "cn")  # noqa: B023
        return column.read(size) * np.where(per_core, cores, np.where(per_node, nodes, 1.0))


def note_on_bare_times(
    column: Column, seconds: Floats, span: float, reading: ReadOptions
) -> Iterator[Phrase]:
    """Says that numbers with no unit were read as seconds, and asks if that is implausible.

    `span` is the time from the first job to the last, or infinite if the file has no times.
    """
    is_bare = column.where(_BARE.fullmatch)
    if reading.time_unit or column.unit in SECONDS_IN or 2 * is_bare.sum() <= len(is_bare):
        return
    typical = float(np.median(seconds))
    is_idle = len(seconds) > 2 and span > 3600 and seconds.sum() < span / 10
    if typical < SHORT_IF_BARE and is_idle:
        cause = _(
            "the times in “%(heading)s” have no unit. As seconds, a typical one is only "
            "%(typical)s; say which unit they are in",
            heading=column.heading,
            typical=numeral(typical, 1),
        )
        raise InputError.because(cause, "time_unit")
    yield _(
        "The times in “%(heading)s” have no unit, and were read as seconds. A typical one is then "
        "%(minutes)s min.",
        heading=column.heading,
        minutes=numeral(typical / 60, 1),
    )


def _mark_shown(column: Column) -> str:
    marks = (mark_shown_by(text) for text in column.texts if not text.isdigit())
    return next(filter(None, marks), "")


def _with_units(text: str, mark: str) -> float:
    """`90 min`, `1h 30m`, `PT1H30M`, and LSF's `90 second(s)`."""
    text = text.replace("(s)", "s")
    if text.startswith("p"):
        text = text[1:].replace("t", "")
    amounts = _AMOUNT.findall(text[:80])
    if not amounts or _AMOUNT.sub("", text[:80]):
        return math.nan
    return sum(parse_number(size, mark) * SECONDS_IN.get(unit, math.nan) for size, unit in amounts)


def _hours_or_minutes(column: Column, text: str) -> InputError:
    cause = _(
        "line %(line)s: “%(text)s” could be hours and minutes, or minutes and seconds; say which",
        line=column.line_of(text),
        text=text,
    )
    return InputError.because(cause, "time_unit")
