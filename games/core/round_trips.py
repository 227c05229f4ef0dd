"""Sending SQL to the database in as few round trips as possible, past Django's cursors.

A trip to PostgreSQL costs more than most statements do, so several statements share one. SQLite
is in this process, and takes each statement as it comes.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

Statement = tuple[str, Sequence[object]]
Rows = list[tuple[Any, ...]]


class _ThisThread(threading.local):
    unsent: list[Statement] | None = None


_this_thread = _ThisThread()


@contextmanager
def batched() -> Iterator[None]:
    """Within a transaction: writes wait for the next query of any kind, or for the block's end.

    They keep their order, so only the moment at which a write's error is raised can differ.
    """
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "sqlite" or _this_thread.unsent is not None:
        yield
        return
    _this_thread.unsent = []
    try:
        with connection.execute_wrapper(_after_the_unsent):
            yield
        _send([])
    finally:
        _this_thread.unsent = None


def read(query: str, values: Sequence[object] = ()) -> Rows:
    return _send([(query, values)])[0]


def read_together(queries: Sequence[str]) -> list[Rows]:
    return _send([(query, ()) for query in queries])


def write(query: str, values: Sequence[object]) -> None:
    if _this_thread.unsent is None:
        _send([(query, values)])
    else:
        _this_thread.unsent.append((query, values))


def insert(query: str, values: Sequence[object]) -> int:
    """Returns the new row's id."""
    if connections[DEFAULT_DB_ALIAS].vendor == "sqlite":
        # Older SQLites have no RETURNING.
        return int(_send([(query, values), ("SELECT last_insert_rowid()", ())])[1][0][0])
    return int(read(f"{query} RETURNING id", values)[0][0])


def _after_the_unsent(execute: Callable[..., Any], *arguments: object) -> Any:
    _send([])
    return execute(*arguments)


def _send(statements: Sequence[Statement]) -> list[Rows]:
    connection: Any = connections[DEFAULT_DB_ALIAS]
    if connection.connection is None:
        connection.ensure_connection()
    with connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            execute = connection.connection.execute
            return [execute(q.replace("%s", "?"), values).fetchall() for q, values in statements]
        return _send_to_postgresql(connection.connection, statements)


def _send_to_postgresql(connection: Any, statements: Sequence[Statement]) -> list[Rows]:
    from psycopg import ClientCursor

    writes = _this_thread.unsent or []
    if not (everything := [*writes, *statements]):
        return []
    writes.clear()
    # Only with its values bound by the client can one query hold several statements.
    with ClientCursor(connection) as cursor:
        values = [value for _query, own in everything for value in own]
        cursor.execute(";".join(query for query, _own in everything), values or None)
        results = []
        for _statement in everything:
            results.append(cursor.fetchall() if cursor.rownumber is not None else [])
            cursor.nextset()
    return results[len(everything) - len(statements) :]
