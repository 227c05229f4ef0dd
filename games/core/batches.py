"""Writing many rows in short transactions. SQLite has one writer, and a class must not wait."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

ROWS_AT_ONCE = 200

_Row = TypeVar("_Row", bound=Model)


def insert_in_batches(model: type[_Row], rows: Iterable[_Row]) -> list[_Row]:
    """Returns the rows, with their ids."""
    stored, waiting = [], iter(rows)
    while batch := list(islice(waiting, ROWS_AT_ONCE)):
        with _giving_way_afterwards():
            stored += model._default_manager.bulk_create(batch)
    return stored


def delete_in_batches(rows: QuerySet[Any], at_once: int = ROWS_AT_ONCE) -> None:
    ids = iter(list(rows.order_by().values_list("pk", flat=True)))
    while batch := list(islice(ids, at_once)):
        with _giving_way_afterwards():
            rows.model._base_manager.filter(pk__in=batch).only("pk").delete()


@contextmanager
def _giving_way_afterwards() -> Iterator[None]:
    """A waiting writer only polls for SQLite's lock, so the lock must be free for a while."""
    began_at = time.perf_counter()
    yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(time.perf_counter() - began_at)
