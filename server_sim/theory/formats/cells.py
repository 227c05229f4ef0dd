"""A cell of a table: two payoffs, such as `3.2, 0.8` or `(3,2; 0,8)`."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.numbers import AMBIGUOUS, DecimalMark
from server_sim.schema.exact_numbers import exact

MAX_CELL_LENGTH = 200

_WRAPPING = "()[]$ "
# Infinities are no payoffs, but were meant as such.
_NUMBER = re.compile(r"[-+−.,/'’ eE\d]*\d[-+−.,/'’ eE\d]*|[-+−]?(inf|nan|∞|\\infty)", re.IGNORECASE)
_DECIMAL = re.compile(r"[-+−]?\d*([.,])\d+")
_ONE_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d+)?|\.\d+)([eE][-+]?\d+)?(/\d+)?")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}")
_VULGAR_FRACTION = re.compile(r"(\d{0,9})([¼-¾⅐-⅞])")
# The first that a cell holds parts its payoffs, so that the later ones can be within a number.
_SEPARATORS = (r"[;|]", r",\s+|\s+,", r"\s+", ",")


def looks_like_payoffs(cell: str) -> bool:
    if len(cell) > MAX_CELL_LENGTH or "\t" in cell:
        return False
    parts = _parts(cell)
    return 2 <= len(parts) <= 4 and all(map(_NUMBER.fullmatch, parts))


def payoffs_in(cell: str, decimal_mark: DecimalMark) -> tuple[Fraction, Fraction]:
    parts, text = _parts(cell[:MAX_CELL_LENGTH]), cell[:40]
    if not cell:
        raise InputError.because(_("is empty, and needs two payoffs"))
    if re.fullmatch(r"[^,;|\s]+(,[^,;|\s]+)+", cell.strip(_WRAPPING)):
        if len(parts) == 3:
            cause = _(
                "“%(text)s” could mean “%(one)s” or “%(other)s”; write the one you mean",
                text=text,
                one="{},{}; {}".format(*parts),
                other="{}; {},{}".format(*parts),
            )
            raise InputError.because(cause)
        if len(parts) == 4 or re.match(r"0\d", parts[-1]):
            cause = _(
                "“%(text)s” is unclear. Put each cell in brackets, with a semicolon: (3,2; 0,8)",
                text=text,
            )
            raise InputError.because(cause)
    if len(parts) != 2 or len(cell) > MAX_CELL_LENGTH:
        cause = _("must hold two payoffs, such as “3; 2”, not “%(text)s”", text=text)
        raise InputError.because(cause)
    return exact(parts[0], decimal_mark), exact(parts[1], decimal_mark)


def decimal_mark_in(cells: Iterable[str], usual: DecimalMark) -> DecimalMark:
    """The one that the table's plain decimals show, unless the writer's `usual` one disagrees."""
    numbers = [part for cell in cells if looks_like_payoffs(cell) for part in _parts(cell)]
    clear = (each for each in numbers if not AMBIGUOUS.fullmatch(each.lstrip("−")))
    shown = {found[1] for each in clear if (found := _DECIMAL.fullmatch(each))}
    if not shown:
        return usual
    mark: DecimalMark = "comma" if shown == {","} else "point"
    return mark if len(shown) == 1 and usual in (mark, "unknown") else "unknown"


def _parts(cell: str) -> list[str]:
    # Stars mark best responses, or bold text.
    text = _LATEX_FRACTION.sub(r"\1/\2", cell).replace("*", "").replace("–", "-")
    text = re.sub(r" ?/ ?", "/", " ".join(_VULGAR_FRACTION.sub(_spelt_out, text).split()))
    text = text.strip(_WRAPPING)
    separator = next((each for each in _SEPARATORS if re.search(each, text)), ",")
    return [part.strip(_WRAPPING) for part in re.split(separator, text)]


def _spelt_out(found: re.Match[str]) -> str:
    return str(int(found[1] or 0) + Fraction(unicodedata.numeric(found[2])).limit_denominator(10))


def is_numeric(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_one_number(cell: str) -> bool:
    return bool(_ONE_NUMBER.fullmatch(cell[:MAX_CELL_LENGTH]))
