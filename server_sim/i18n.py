"""Translatable sentences, kept apart from their values until a reader is known."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

Translate = Callable[[str], str]


class Numeral(str):
    """A number written as in English. It is rendered in the reader's own format."""


@dataclass(frozen=True)
class Phrase:
    template: str
    values: Mapping[str, object]

    def render(self, translate: Translate = str) -> str:
        values = {name: _shown(value, translate) for name, value in self.values.items()}
        return translate(self.template) % values

    def __str__(self) -> str:
        return self.render()


def phrase(template: str, **values: object) -> Phrase:
    """Import this as `_`, so that gettext finds the template."""
    return Phrase(template, values)


_ = phrase


def gettext_noop(text: str) -> str:
    """Marks text that is stored as it is, and translated when it is shown."""
    return text


def wording(text: str) -> Phrase:
    """Stored text: what we ship has a translation, and a teacher's own passes through."""
    return Phrase(text.replace("%", "%%"), {})


def numeral(value: float | Fraction, digits: int = 2) -> Numeral:
    text = f"{round(float(value), digits) + 0.0:,.{digits}f}"
    return Numeral((text.rstrip("0").rstrip(".") if digits else text).replace("-", "−"))


def percent(fraction: float | Fraction, digits: int = 0) -> Phrase:
    return _("%(number)s%%", number=numeral(100 * fraction, digits))


def listed(items: Sequence[object]) -> object:
    """As a value in a sentence: “1, 2 and 3”."""
    *earlier, last = items
    if not earlier:
        return last
    start = reduce(lambda one, other: _("%(one)s, %(other)s", one=one, other=other), earlier)
    return _("%(one)s and %(other)s", one=start, other=last)


def joined(*sentences: Phrase) -> Phrase:
    """One sentence after the other."""
    return reduce(lambda one, other: _("%(one)s %(other)s", one=one, other=other), sentences)


def _shown(value: object, translate: Translate) -> object:
    if isinstance(value, Phrase):
        return value.render(translate)
    if isinstance(value, Numeral | float):
        # Translators: write this number as your language does.
        sample = re.search(r"1(\D?)234(\D)5", translate(gettext_noop("1,234.5")))
        marks = dict(zip(",.", sample.groups(), strict=True)) if sample else {}
        text = f"{value:.15g}" if isinstance(value, float) else value
        return "".join(marks.get(character, character) for character in text)
    return value


def _stored(value: object) -> object:
    if isinstance(value, Phrase):
        values = {name: _stored(each) for name, each in value.values.items()}
        return {"template": value.template, "values": values}
    return {"numeral": str(value)} if isinstance(value, Numeral) else value


def _read(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    if "numeral" in stored:
        return Numeral(stored["numeral"])
    return Phrase(stored["template"], {name: _read(v) for name, v in stored["values"].items()})


# A phrase in a stored result, which each reader then gets in their own language.
Sentence = Annotated[Phrase, PlainValidator(_read), PlainSerializer(_stored)]
