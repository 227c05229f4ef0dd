"""Reading and writing rows with raw SQL, for what a whole class does at once.

Building a queryset takes ten times as long as its query. These functions send no signal, and skip
`save`. Only `games.classroom.queries.raw_sql` passes SQL text to them, which ruff enforces.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model
from django.db.models.base import ModelState

_Row = TypeVar("_Row", bound=Model)
_RETURNING = " RETURNING id"


@dataclass(frozen=True)
class _Layout:
    select: str
    names: list[str]
    converters: list[tuple[int, Callable[..., Any], Any]]


def among(column: str, ids: Collection[int]) -> str:
    """A condition. Only whole numbers can get into it."""
    return f"{column} IN ({','.join(str(int(each)) for each in ids) or 'NULL'})"


def fetch(query: str, values: Sequence[object] = ()) -> list[tuple[Any, ...]]:
    return _execute(connections[DEFAULT_DB_ALIAS], query, values)


def select(
    model: type[_Row], *, without: tuple[str, ...] = (), lock: bool = False, **columns: object
) -> list[_Row]:
    """The rows whose columns have these values. A list, set or dict stands for any of its ids."""
    where, values = _matching(columns)
    return select_where(model, where, *values, without=without, lock=lock)


def count(model: type[Model], **columns: object) -> int:
    """How many rows `select` would return."""
    where, values = _matching(columns)
    return int(fetch(f"SELECT count(*) FROM {model._meta.db_table} WHERE {where}", values)[0][0])


def select_where(
    model: type[_Row],
    where: str,
    *values: object,
    without: tuple[str, ...] = (),
    lock: bool = False,
) -> list[_Row]:
    """In the order of their ids, which is also the order of locking. `without` is deferred."""
    connection, layout = connections[DEFAULT_DB_ALIAS], _layout(model, without)
    locking = " FOR NO KEY UPDATE" if lock and connection.features.has_select_for_update else ""
    query = f"{layout.select} WHERE {where} ORDER BY {model._meta.pk.column}{locking}"
    found = []
    for row in map(list, _execute(connection, query, values)):
        for at, convert, column in layout.converters:
            row[at] = convert(row[at], column, connection)
        # As unpickling does. `Model.__init__` takes longer than the query.
        found.append(made := model.__new__(model))
        vars(made).update(zip(layout.names, row, strict=True), _state=_stored())
    return found


def get(model: type[_Row], pk: int, *, lock: bool = False) -> _Row:
    if not (found := select_where(model, f"id = {pk:d}", lock=lock)):
        raise model.DoesNotExist  # type: ignore[attr-defined]
    return found[0]


def insert(row: _Row) -> _Row:
    names, query = _inserting(type(row))
    connection = connections[DEFAULT_DB_ALIAS]
    [(row.pk,)] = _execute(connection, query, _values(connection, row, names))
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(row: Model, *names: str) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    _execute(connection, _updating(type(row), names), [*_values(connection, row, names), row.pk])


def delete(row: Model) -> None:
    """For a row that no other points to."""
    fetch(f"DELETE FROM {row._meta.db_table} WHERE id = {row.pk:d}")


def _matching(columns: Mapping[str, object]) -> tuple[str, list[object]]:
    conditions, values = ["TRUE"], []
    for column, value in columns.items():
        if isinstance(value, Collection) and not isinstance(value, str):
            conditions.append(among(column, value))
        else:
            conditions.append(f"{column} = %s")
            values.append(value)
    return " AND ".join(conditions), values


def _execute(connection: Any, query: str, values: Sequence[object] = ()) -> list[Any]:
    if connection.connection is None:
        connection.ensure_connection()
    with connection.wrap_database_errors:
        if connection.vendor != "sqlite":
            cursor = connection.connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else []
        # Older SQLites have no RETURNING.
        plain = query.removesuffix(_RETURNING)
        cursor = connection.connection.execute(plain.replace("%s", "?"), values)
        return cursor.fetchall() if plain == query else [(cursor.lastrowid,)]


def _stored() -> ModelState:
    state = ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    return state


def _values(connection: Any, row: Model, names: tuple[str, ...]) -> list[Any]:
    return [
        field.get_db_prep_save(getattr(row, field.attname), connection)
        for field in _fields(type(row), names)
    ]


@cache
def _fields(model: type[Model], names: tuple[str, ...]) -> list[Any]:
    return [model._meta.get_field(name) for name in names]


@cache
def _layout(model: type[Model], without: tuple[str, ...]) -> _Layout:
    connection, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    fields: list[Any] = [each for each in model._meta.concrete_fields if each.name not in without]
    columns = [field.get_col(table) for field in fields]
    quoted = ", ".join(f'"{field.column}"' for field in fields)
    converters = [
        (at, convert, column)
        for at, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column)
        + column.get_db_converters(connection)
    ]
    return _Layout(f"SELECT {quoted} FROM {table}", [f.attname for f in fields], converters)


@cache
def _inserting(model: type[Model]) -> tuple[tuple[str, ...], str]:
    fields = [each for each in model._meta.concrete_fields if not each.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    places = ", ".join(["%s"] * len(fields))
    query = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({places}){_RETURNING}"
    return tuple(field.name for field in fields), query


@cache
def _updating(model: type[Model], names: tuple[str, ...]) -> str:
    changes = ", ".join(f'"{field.column}" = %s' for field in _fields(model, names))
    return f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s"
