"""From lines to rows of cells."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from server_sim.errors import InputError
from server_sim.i18n import phrase as _

SEPARATORS = ("|", "\t", ";", ",", "  ", " ")
QUOTED_SEPARATORS = ("\t", ";", ",")

Row = tuple[int, list[str]]

_WIDE_GAP = re.compile(r"\s{2,}|\t")
_DATE_AND_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d) (?=\d\d:\d\d)")


@dataclass(frozen=True)
class Splitter:
    """At a separator, or else at the `edges` of a table with columns of a fixed width."""

    separator: str = ""
    edges: tuple[int, ...] = ()

    def rows(self, lines: Iterable[str], first_line: int = 1) -> Iterator[Row]:
        if self.separator in QUOTED_SEPARATORS:
            return self._quoted_rows(lines, first_line)
        return enumerate(map(self._split, lines), first_line)

    def _split(self, line: str) -> list[str]:
        if self.separator == " ":
            return (_DATE_AND_TIME.sub("T", line) if ":" in line else line).split()
        if self.separator == "  ":
            return _WIDE_GAP.split(line.strip())
        if self.separator:
            # sacct quotes nothing, so a lone quote in a job's name means nothing.
            return line.rstrip("\n").split(self.separator)
        if not line.isascii():
            # sacct pads by bytes.
            encoded = line.encode()
            if all(not encoded[edge - 1 : edge].strip() for edge in self.edges[1:-1]):
                with suppress(UnicodeDecodeError):
                    return [encoded[a:b].decode() for a, b in pairwise(self.edges)]
        cells, start, shift = [], 0, 0
        for edge in self.edges[1:-1]:
            end = edge + shift
            # sacct never cuts a time, so a long one pushes the rest of its row to the right.
            while line[end - 1 : end].strip():
                end += 1
            cells.append(line[start:end])
            start, shift = end, end - edge
        return [*cells, line[start:]]

    def _quoted_rows(self, lines: Iterable[str], first_line: int) -> Iterator[Row]:
        # A comment may hold a lone quote.
        kept = ("\n" if line.startswith(("# ", "; ")) and '"' in line else line for line in lines)
        reader = csv.reader(kept, delimiter=self.separator, skipinitialspace=True)
        line = first_line
        try:
            for cells in reader:
                is_long = reader.line_num + first_line - line > 1
                if is_long and any(_swallowed_rows(cell, self.separator, cells) for cell in cells):
                    raise csv.Error
                yield line, cells
                line = reader.line_num + first_line
        except csv.Error:
            cause = _("line %(line)s: a quotation mark is opened and never closed", line=line)
            raise InputError.because(cause) from None


def _swallowed_rows(cell: str, separator: str, row: Sequence[str]) -> bool:
    """A cell may hold line breaks, but then its lines do not look like rows of the table."""
    later = cell.rstrip("\n").split("\n")[1:]
    return any(line.count(separator) >= max(3, len(row) - 1) for line in later)


def is_rule(line: str) -> bool:
    return "--" in line and not line.strip("-=:+| \t\n")


def fixed_width(rule: str) -> Splitter:
    starts = [dashes.start() for dashes in re.finditer("-+", rule)]
    return Splitter(edges=(0, *starts[1:], len(rule) + 1000))


def cleaned(cell: str) -> str:
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell)
    text = text.strip(" \t\n\x1a\ufeff\u200b")
    if text.startswith('="'):
        text = text[1:]
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] in "\"'" else text
