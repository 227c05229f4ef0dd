"""Tidy tables, and CSV that a spreadsheet opens as it was meant."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class TidyTable:
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]

    def to_csv(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(self.columns)
        writer.writerows(map(_cell, row) for row in self.rows)
        # Excel reads a file as UTF-8 only when it has the byte order mark.
        return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, str):
        # Where lists are split at semicolons, Excel starts a new cell after each one.
        return ";".join(
            f"'{part}" if part.lstrip(' "').startswith(_STARTS_A_FORMULA) else part
            for part in value.split(";")
        )
    return value
