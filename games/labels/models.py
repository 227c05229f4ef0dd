"""The abstract base of rooms and runs, with their title, note, tags and search keywords."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated, Any

from django.db import models
from django.utils.translation import gettext_lazy as _
from pydantic import AfterValidator, BeforeValidator, Field

from games.accounts.models import Owned, digest_of
from server_sim.schema import Name, Schema

MAX_NOTE_LENGTH = 10_000
MAX_TAGS = 20


def casefolded(text: str) -> str:
    """SQLite ignores the case of ASCII letters alone, so both sides are folded here."""
    return unicodedata.normalize("NFKC", text).casefold().replace("\0", "")


def _split_tags(typed: object) -> object:
    if isinstance(typed, list) and all(isinstance(tag, str) for tag in typed):
        typed = ",".join(typed)
    if not isinstance(typed, str):
        return typed
    tags = (" ".join(casefolded(tag).split()) for tag in typed.split(","))
    return sorted(set(filter(None, tags)))


class Labels(Schema):
    """What is left out stays as it is. Tags are kept in lower case, and a comma parts two."""

    title: Name | None = None
    note: (
        Annotated[
            str,
            Field(max_length=MAX_NOTE_LENGTH),
            AfterValidator(lambda text: text.replace("\0", "")),
        ]
        | None
    ) = None
    tags: Annotated[list[Name], Field(max_length=MAX_TAGS), BeforeValidator(_split_tags)] | None = (
        None
    )


class HistoryItem(Owned):
    title = models.CharField(_("title"), max_length=80)
    note = models.TextField(_("note"), blank=True)
    # With a comma on both sides of each, so that `contains` finds whole tags.
    tags = models.TextField(blank=True, editable=False)
    # The names of what it was made from, one on each line: lessons, jobs, servers, policy sets.
    keywords = models.TextField(blank=True, editable=False)
    search_text = models.TextField(blank=True, editable=False)
    # An import keeps the date of the original, but expires as from this.
    imported_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.search_text = casefolded("\n".join(self.searchable()))
        super().save(*args, **kwargs)

    @property
    def is_complete(self) -> bool:
        raise NotImplementedError

    @property
    def tag_list(self) -> list[str]:
        return [tag for tag in self.tags.split(",") if tag]

    @property
    def labels_revision(self) -> str:
        """Changes when its title, note or tags do."""
        return digest_of(repr((self.title, self.note, self.tags)))

    def searchable(self) -> list[str]:
        return [self.title, self.note, self.tags, self.keywords]

    def relabel(self, labels: Labels) -> None:
        self.title = labels.title or self.title
        if labels.note is not None:
            self.note = labels.note
        if labels.tags is not None:
            self.tags = "".join(f",{tag}," for tag in labels.tags)
        self.save(update_fields=["title", "note", "tags", "search_text"])


MAX_NAMES = 500
_KEYS = ("name", "title", "user", "players")


def as_keywords(names: Iterable[str]) -> str:
    """As they are stored: each name once, on a line of its own."""
    return "\n".join(dict.fromkeys(names))


def names_in(document: object) -> list[str]:
    """Those of the jobs, users, games and policy sets anywhere in plain data."""
    return list(islice(dict.fromkeys(_names(document, is_a_name=False)), MAX_NAMES))


def _names(value: object, *, is_a_name: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _names(inner, is_a_name=key in _KEYS)
    elif isinstance(value, list):
        for inner in value:
            yield from _names(inner, is_a_name=is_a_name)
    elif is_a_name and isinstance(value, str):
        yield value
