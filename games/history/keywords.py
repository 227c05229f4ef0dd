"""The names that a room or a run is found by, beyond its title, note and tags."""

from collections.abc import Iterable, Iterator
from itertools import islice

MOST_NAMES = 500
_KEYS = ("name", "title", "user", "players")


def as_keywords(names: Iterable[str]) -> str:
    """As they are stored: each name once, on a line of its own."""
    return "\n".join(dict.fromkeys(names))


def names_in(document: object) -> list[str]:
    """Those of the jobs, users, games and policy sets anywhere in plain data."""
    return list(islice(dict.fromkeys(_names(document, is_a_name=False)), MOST_NAMES))


def _names(value: object, *, is_a_name: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _names(inner, is_a_name=key in _KEYS)
    elif isinstance(value, list):
        for inner in value:
            yield from _names(inner, is_a_name=is_a_name)
    elif is_a_name and isinstance(value, str):
        yield value
