"""Numbers as people write them: with a decimal point or a decimal comma, and grouped thousands.

Every reader goes through `normalise`. They differ only in how they learn which mark is meant: a
typed number has only itself to go by, and a table has all its cells.
"""

import math
import re
from typing import Literal

from server_sim.errors import InputError
from server_sim.i18n import phrase as _

DecimalMark = Literal["point", "comma", "unknown"]

# Such as 1,200 and 1.200, where the mark may be a decimal mark or may group thousands.
AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(?![\d,.])")

_SPACING = str.maketrans({"−": "-", **dict.fromkeys(" '’_\xa0\u202f\u2009")})
# The start of a cell that can be read with this decimal mark only.
_SHOWN_BY = {
    ",": re.compile(
        r"[+-]?((\d*,\d{1,2}|\d*,\d{4,}|(0|\d{4,}),\d+)(?![\d,.])|[\d.]+\.\d{3}[,.]\d)"
    ),
    ".": re.compile(
        r"[+-]?((\d*\.\d{1,2}|\d*\.\d{4,}|(0|\d{4,})\.\d+)(?![\d,.])|[\d,]+,\d{3}[,.]\d)"
    ),
}
# Whole spellings that need normalising, each with the decimal mark that it implies.
_SPELLINGS = (
    (",", re.compile(r"[+-]?\d*,\d+")),
    (".", re.compile(r"[+-]?[1-9]\d{0,2}([,\s'’])\d{3}(\1\d{3})*(\.\d+)?")),
    (",", re.compile(r"[+-]?[1-9]\d{0,2}([\s'’])\d{3}(\1\d{3})*,\d+")),
    (",", re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}((\.\d{3})+|(\.\d{3})*,\d+)")),
)


def normalise(text: str, mark: str) -> str:
    """Spells a number as Python does, given its decimal `mark`: `1.200,5` becomes `1200.5`."""
    whole, _mark, rest = text.translate(_SPACING).partition(mark)
    if (other := "," if mark == "." else ".") in whole:
        groups = whole.split(other)
        is_grouped = all(len(group) == 3 for group in groups[1:])
        whole = "".join(groups) if is_grouped else ".".join(groups)
    return f"{whole}.{rest}" if rest else whole


def parse_number(text: str, mark: str) -> float:
    """Reads a cell of a table whose decimal `mark` is known. Gives NaN if it is no number."""
    try:
        return float(text if text.isdigit() else normalise(text, mark))
    except ValueError:
        return math.nan


def mark_shown_by(text: str) -> str:
    """The decimal mark that a cell proves its table to use, or an empty string."""
    return next((mark for mark, pattern in _SHOWN_BY.items() if pattern.match(text)), "")


def with_decimal_point(written: str, decimal_mark: DecimalMark = "point") -> str:
    """A typed number as Python spells it. Other text comes back as it was.

    Only `1.200` and `1,200` depend on the writer's `decimal_mark`. If it is `point`, the first is a
    decimal and the second raises `InputError`. If it is `unknown`, both do.
    """
    text = written.strip().replace("−", "-")
    if not (found := AMBIGUOUS.fullmatch(text)):
        mark = next((mark for mark, pattern in _SPELLINGS if pattern.fullmatch(text)), None)
        return normalise("".join(text.split()), mark) if mark else text
    if decimal_mark == "comma" or (decimal_mark, found[1]) == ("point", "."):
        return normalise(text, "," if decimal_mark == "comma" else ".")
    decimal = normalise(text, found[1])
    cause = _(
        "“%(text)s” could mean %(whole)s or %(decimal)s; write the one you mean",
        text=text,
        whole=text.replace(found[1], ""),
        # With a fourth decimal, it can be read in one way only.
        decimal=decimal if decimal_mark == "point" else f"{decimal}0",
    )
    raise InputError.because(cause)
