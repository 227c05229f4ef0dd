"""Sentences for people, kept apart from their values so that a caller can translate them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

Translate = Callable[[str], str]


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


def _shown(value: object, translate: Translate) -> object:
    if isinstance(value, Phrase):
        return value.render(translate)
    if isinstance(value, float):
        return f"{value:.15g}"
    return value
