"""Exact numbers, as people write them and as results store them."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, PlainSerializer, PlainValidator, WithJsonSchema

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.numbers import DecimalMark, with_decimal_point

MAX_DIGITS = 30

_DECIMAL = r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?"
_WRITTEN = re.compile(rf"{_DECIMAL}(\s*/\s*{_DECIMAL})?", re.IGNORECASE)


def exact(value: object, decimal_mark: DecimalMark = "point") -> Fraction:
    """A decimal means exactly that decimal: 0.1 is 1/10. Raises `InputError`."""
    value = int(value) if isinstance(value, np.integer) else value
    if isinstance(value, bool) or not isinstance(value, int | float | str | Decimal | Fraction):
        raise InputError.because(_("must be a number, or a fraction such as 4/3"))
    number = (
        Fraction(value)
        if isinstance(value, int | Fraction)
        else read_exact(str(value), decimal_mark)
    )
    if max(abs(number.numerator), number.denominator) > 10**MAX_DIGITS:
        raise InputError.because(_("has more than %(most)s digits", most=MAX_DIGITS))
    return number


def read_exact(written: str, decimal_mark: DecimalMark = "point") -> Fraction:
    """As `exact`, with no limit on the digits."""
    text = "/".join(with_decimal_point(each, decimal_mark) for each in written[:200].split("/"))
    if len(written) > 200 or not _WRITTEN.fullmatch(text):
        cause = _("must be a number, or a fraction such as 4/3, not “%(text)s”", text=written[:40])
        raise InputError.because(cause)
    above, _slash, below = text.partition("/")
    if not (divisor := Fraction(below or 1)):
        raise InputError.because(_("divides by zero"))
    return Fraction(above) / divisor


def as_text(number: Fraction) -> str:
    """A decimal where that is exact, and else a fraction."""
    for places in range(MAX_DIGITS + 1):
        if 10**places % number.denominator == 0:
            whole, rest = divmod(abs(int(number * 10**places)), 10**places)
            return f"{'-' * (number < 0)}{whole}" + (f".{rest:0{places}}" if places else "")
    return str(number)


def _stored(value: object) -> Fraction:
    """A result may have far more digits than a person's input."""
    if isinstance(value, str) and re.fullmatch(r"-?\d+(/[1-9]\d*)?", value):
        return Fraction(value)
    return value if isinstance(value, Fraction) else exact(value)


def _figure(value: object) -> Fraction | float:
    return value if isinstance(value, float) and math.isfinite(value) else _stored(value)


def _probability(number: Fraction) -> Fraction:
    if not 0 <= number <= 1:
        raise InputError.because(_("must be from 0 to 1, not %(got)s", got=as_text(number)))
    return number


def _discount(number: Fraction) -> Fraction:
    if not 0 <= number < 1:
        cause = _("must be at least 0 and less than 1, not %(got)s", got=as_text(number))
        raise InputError.because(cause)
    if number.denominator > 10**6:
        raise InputError.because(_("must have at most six decimals"))
    return number


_SCHEMA = WithJsonSchema({"type": ["number", "string"], "examples": ["4/3"]})

Exact = Annotated[
    Fraction,
    PlainValidator(lambda value: exact(value)),
    PlainSerializer(as_text, when_used="json"),
    _SCHEMA,
]
Probability = Annotated[Exact, AfterValidator(_probability)]
Discount = Annotated[Exact, AfterValidator(_discount)]
# In results: a fraction is stored as its text, and what the engine measured stays a float.
Ratio = Annotated[
    Fraction, PlainValidator(_stored), PlainSerializer(str, when_used="json"), _SCHEMA
]
Figure = Annotated[
    Fraction | float,
    PlainValidator(_figure),
    PlainSerializer(lambda each: each if isinstance(each, float) else str(each), when_used="json"),
    _SCHEMA,
]
