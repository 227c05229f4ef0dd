"""Numbers as they are typed in the reader's language."""

import re
from typing import Any

from django import forms
from django.utils.formats import get_format
from django.utils.translation import gettext

from server_sim.errors import InputError
from server_sim.io.numbers import DecimalMark, with_decimal_point


def decimal_mark() -> DecimalMark:
    return "comma" if get_format("DECIMAL_SEPARATOR") == "," else "point"


def typed_number(text: str) -> str:
    try:
        return with_decimal_point(text, decimal_mark())
    except InputError as error:
        raise forms.ValidationError(error.problems[0].render(gettext)) from None


class NumberField(forms.CharField):
    """Gives text for a schema to judge. It may be typed with its `unit`."""

    widget = forms.TextInput({"inputmode": "decimal"})

    def __init__(self, *, unit: str = "", **options: Any) -> None:
        super().__init__(**options)
        self._unit = unit

    def to_python(self, value: Any) -> str:
        text = super().to_python(value) or ""
        return typed_number(re.sub(rf"(?i)\s*{self._unit}$", "", text))


class WholeNumberField(forms.IntegerField):
    # Not the browser's field for numbers, which reads them in the browser's language.
    widget = forms.TextInput({"inputmode": "numeric"})

    def to_python(self, value: Any) -> int | None:
        # A whole number has no decimals, so 1.200 and 1,200 can only be thousands.
        text = str("" if value is None else value).strip()
        return super().to_python(with_decimal_point(text.replace(",", "."), "comma"))
