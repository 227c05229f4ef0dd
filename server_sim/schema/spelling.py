"""Field types that read values the way people type them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.numbers import (
    with_decimal_point,
)


def keyword(text: object) -> object:
    """`Per user`, `per-user` and `perUser` all mean `per_user`."""
    if not isinstance(text, str):
        return text
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text.strip())
    return re.sub(r"[\s-]+", "_", words).lower()


def nearest(word: str, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(word[:100], list(known), n=1, cutoff=0.5)), None)


def _plain_number(value: object) -> object:
    if isinstance(value, bool):
        raise InputError.because(_("must be a number, not true or false"))
    return _float_or_text(with_decimal_point(value)) if isinstance(value, str) else value


def _from_percent(value: object) -> object:
    if not (isinstance(value, str) and value.rstrip().endswith("%")):
        return value
    number = _plain_number(value.rstrip()[:-1])
    return number / 100 if isinstance(number, float) else value


def _float_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _printable(text: str) -> str:
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise InputError.because(_("must not hold line breaks or other control characters"))
    return unicodedata.normalize("NFC", text)


def _is_first_version(version: int) -> int:
    if version != 1:
        cause = _("is %(version)s, but this release reads version 1 only", version=version)
        raise InputError.because(cause)
    return version


Keyword = BeforeValidator(keyword)
Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_plain_number)]
OrPercent = BeforeValidator(_from_percent)
WholeNumber = Annotated[int, BeforeValidator(_plain_number)]
Name = Annotated[str, Field(min_length=1, max_length=80), AfterValidator(_printable)]
FirstVersion = Annotated[int, AfterValidator(_is_first_version)]
# A list may be typed on one line.
Listed = BeforeValidator(
    lambda given: (
        re.split(r"[\s,;]+", str(given).strip(" ,;")) if isinstance(given, str | int) else given
    )
)
