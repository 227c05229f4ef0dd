"""A cell of a table: two payoffs, such as `3.2, 0.8` or `(3,2; 0,8)`."""

import re
from fractions import Fraction

from server_sim.errors import InputError
from server_sim.text import phrase as _
from server_sim.theory.numbers import exact

LONGEST_CELL = 200

_WRAPPING = "()[]$* "
_NUMERIC = re.compile(r"[-+−–.,;|/'’\seE\d]+")
# The first that a cell holds parts its payoffs, so that the later ones can be within a number.
_SEPARATORS = (r"[;|]", r",\s+|\s+,", r"\s+", ",")


def looks_like_payoffs(cell: str) -> bool:
    if len(cell) > LONGEST_CELL or not _NUMERIC.fullmatch(cell.strip(_WRAPPING)):
        return False
    parts = _parts(cell)
    return 2 <= len(parts) <= 4 and all(re.search(r"\d", part) for part in parts)


def payoffs_in(cell: str) -> tuple[Fraction, Fraction]:
    parts, text = _parts(cell[:LONGEST_CELL]), cell[:40]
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
        if len(parts) == 4:
            parts = [",".join(parts[:2]), ",".join(parts[2:])]
    if len(parts) != 2 or len(cell) > LONGEST_CELL:
        cause = _("must hold two payoffs, such as “3; 2”, not “%(text)s”", text=text)
        raise InputError.because(cause)
    return exact(parts[0]), exact(parts[1])


def _parts(cell: str) -> list[str]:
    text = re.sub(r" ?/ ?", "/", " ".join(cell.split()).strip(_WRAPPING)).replace("–", "-")
    separator = next((each for each in _SEPARATORS if re.search(each, text)), ",")
    return [part.strip(_WRAPPING) for part in re.split(separator, text)]
