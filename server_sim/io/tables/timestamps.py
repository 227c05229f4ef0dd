"""Points in time: dates in their many spellings, and seconds on some clock."""

import math
import re
import warnings
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import numpy as np
from dateutil import parser

from server_sim.engine.arrays import Floats
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.numbers import parse_number
from server_sim.io.tables.columns import Column, is_blank
from server_sim.io.tables.fields import SECONDS_IN
from server_sim.io.tables.quantities import NumberFormat

# A clock that has passed this is taken to count from 1970.
EARLIEST_DATE = 3e8
MAX_UNREADABLE = 2000

_SPREADSHEET_DAYS = (32874, 73051)  # 1990 to 2100
_DAYS_TO_1970 = 25569
_YEAR_LAST = re.compile(r"(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d)(?!\d)[ ,T]*(.*)")
_YEAR_FIRST = re.compile(r"(\d{4})[./-](\d\d?)[./-](\d\d?)(?!\d)[ ,T]*(.*)")
_TIME = re.compile(r"(?:(\d\d?)[:.](\d\d)(?:[:.](\d\d)([.,]\d+)?)?)?\s*([AP]M)?(.*)", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(?<![\d+-])(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)?")
_CLOCK_FACE = re.compile(
    r"([0-2]?\d)[:.](\d\d)(?:[:.](\d\d(?:\.\d+)?))?\s*(?:([AP])M)?", re.IGNORECASE
)
_SHORT_YEAR = re.compile(r"(\d\d)-(0\d|1[012])-(\d\d)(?!\d)")
_WITHOUT_A_YEAR = re.compile(r"\d\d? [^\W\d]{3} \d\d:\d\d(:\d\d)?")
_COMPACT = re.compile(r"(19|20)\d\d(0\d|1[012])[0-3]\d([0-2]\d[0-5]\d[0-5]\d)?")
_ZONES = {"CET": 1, "CEST": 2, "BST": 1, "EST": -5, "EDT": -4, "CDT": -5, "PST": -8, "PDT": -7}


class _Months(parser.parserinfo):
    MONTHS: list[Any] = [
        (*english, *danish.split())
        for english, danish in zip(
            parser.parserinfo.MONTHS,
            (
                "januar",
                "februar",
                "marts",
                "",
                "maj",
                "juni",
                "juli",
                "",
                "",
                "okt oktober",
                "",
                "",
            ),
            strict=True,
        )
    ]
    JUMP = [*parser.parserinfo.JUMP, "kl"]


@dataclass
class TimestampParser:
    """Reads a file's columns of times alike. `offset` is its wall clock's lead on UTC."""

    numbers: NumberFormat
    is_day_first: bool
    is_year_first: bool = False
    has_dates: bool = False
    counts_days: bool = False
    has_local_times: bool = False
    lacks_years: bool = False
    offset: float | None = None
    _unreadable: int = field(default=0, repr=False)

    @classmethod
    def of(
        cls, columns: list[Column], numbers: NumberFormat, order: str | None
    ) -> "TimestampParser":
        short = [m for c in columns for text in c.texts if (m := _SHORT_YEAR.match(text))]
        # In 26-01-05 the year is the end that varies less.
        if not order and len({m[1] for m in short}) < len({m[3] for m in short}):
            return cls(numbers, is_day_first=False, is_year_first=True)
        return cls(numbers, order == "day_first" if order else _is_day_first(columns))

    def read(self, column: Column) -> Floats:
        first = [text for text in column.texts[:200] if not is_blank(text)]
        is_numeric = 2 * sum(
            not math.isnan(parse_number(text, ".")) or "," in text[-8:] for text in first
        )
        if is_numeric > len(first) and not _are_dates(first):
            return self._counted(column)
        with warnings.catch_warnings(action="ignore"):
            return column.read(self._dated)

    def _counted(self, column: Column) -> Floats:
        values = self.numbers.plain(column)
        known = values[values > 0]
        if not len(known):
            return values
        least, most = float(known.min()), float(known.max())
        is_in_days = _SPREADSHEET_DAYS[0] < least and most < min(_SPREADSHEET_DAYS[1], least + 3700)
        if is_in_days and not column.unit and (known % 1).any():
            self.has_dates = self.counts_days = True
            return np.round((values - _DAYS_TO_1970) * 86400)
        scale = SECONDS_IN.get(column.unit, 1.0)
        while float(np.median(known)) * scale > 1e11:
            scale /= 1000
        if float(np.median(known)) * scale > EARLIEST_DATE:
            self.has_dates = True
            values[values == 0] = np.nan
        return values * scale

    def _dated(self, text: str) -> float:
        try:
            try:
                moment = datetime.fromisoformat(text)
            except ValueError:
                moment = self._spelled(text[:80])
            lead = moment.utcoffset()
        except (ValueError, OverflowError):
            self._unreadable += 1
            return math.nan
        self.has_dates = True
        if lead is None:
            self.has_local_times = True
            return moment.replace(tzinfo=UTC).timestamp() - (self.offset or 0)
        if self.offset is None:
            self.offset = lead.total_seconds()
        return moment.timestamp()

    def _spelled(self, text: str) -> datetime:
        if _COMPACT.fullmatch(text):
            return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
        if self.is_year_first and _SHORT_YEAR.match(text):
            text = ("19" if text >= "80" else "20") + text
        if found := _YEAR_FIRST.fullmatch(text):
            year, month, day, rest = found.groups()
        elif found := _YEAR_LAST.fullmatch(text):
            month, day, year, rest = found.groups()
            month, day = (day, month) if self.is_day_first else (month, day)
            year = year if len(year) == 4 else ("19" if year >= "80" else "20") + year
        else:
            return self._in_words(text)
        date = f"{year}-{month:0>2}-{day:0>2}"
        time = _TIME.fullmatch(rest)
        if time is None or time[6]:
            return self._in_words(f"{date} {rest}")
        hour = int(time[1] or 0)
        if time[5]:
            hour = hour % 12 + 12 * (time[5].upper() == "PM")
        return datetime.fromisoformat(
            f"{date}T{hour:02}:{time[2] or '00'}:{time[3] or '00'}{time[4] or ''}"
        )

    def _in_words(self, text: str) -> datetime:
        """dateutil is slow, and fills in whatever a text leaves out, such as the year."""
        is_a_date = re.search(r"\d{4}|\d[ -][^\W\d]{3}[ -]\d\d", text) and not text.isdigit()
        if not is_a_date or self._unreadable > MAX_UNREADABLE:
            raise ValueError(text)
        self.lacks_years |= bool(_WITHOUT_A_YEAR.fullmatch(text))
        if (time := _TIME_OF_DAY.search(text)) is None:
            return _parsed(text)
        # With one time in place of all, each day is parsed once.
        day = _parsed(f"{text[: time.start()]}01:00{text[time.end() :]}")
        is_of_twelve = re.search(r"(?i)\d\s*[ap]\.?m", text)
        hour = int(time[1]) % 12 + day.hour - 1 if is_of_twelve else int(time[1])
        fraction = round(float((time[4] or "0").replace(",", ".")) * 1e6)
        return day.replace(
            hour=hour, minute=int(time[2]), second=int(time[3] or 0), microsecond=fraction
        )


@lru_cache(maxsize=10_000)
def _parsed(text: str) -> datetime:
    zones = {name: hours * 3600 for name, hours in _ZONES.items()}
    return parser.parse(text, _Months(), tzinfos=zones, default=datetime(2000, 1, 1))  # noqa: DTZ001


def holds_times_of_day(column: Column) -> bool:
    return any(_CLOCK_FACE.fullmatch(text) for text in column.texts[:20])


def time_of_day(text: str) -> float:
    """In seconds."""
    if (time := _CLOCK_FACE.fullmatch(text)) is None:
        return math.nan
    hour = int(time[1]) % 12 + 12 * (time[4].upper() == "P") if time[4] else int(time[1])
    return 3600 * hour + 60 * int(time[2]) + float(time[3] or 0)


def _are_dates(texts: list[str]) -> bool:
    return all(_COMPACT.fullmatch(text) or ":" in text or _YEAR_LAST.match(text) for text in texts)


def _is_day_first(columns: list[Column]) -> bool:
    """A number above 12 is a day. Dates with points are never written month first."""
    doubtful = None
    for column in columns:
        for text in column.texts:
            if text[4:5] != "-" or text[1:2] == "-":
                if not (found := _YEAR_LAST.match(text)):
                    continue
                if int(found[1]) > 12 or int(found[2]) > 12 or text[len(found[1])] == ".":
                    return int(found[2]) <= 12
                if int(found[1]) != int(found[2]):
                    doubtful = doubtful or (column, text)
    if doubtful is None:
        return True
    cause = _(
        "line %(line)s: in “%(text)s” the day or the month could come first; say which",
        line=doubtful[0].line_of(doubtful[1]),
        text=doubtful[1][:60],
    )
    raise InputError.because(cause, "date_order")
