"""Reading and writing rows with raw SQL, for what a whole class does at once.

Building a queryset takes ten times as long as its query. These functions send no signal, and skip
`save`. Only `games.classroom.queries.raw_sql` passes SQL text to them, which ruff enforces.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model
from django.db.models.base import ModelState

from games.core import round_trips

_Row = TypeVar("_Row", bound=Model)

# Django reads these in several steps each, and loading a group reads dozens of them.
_QUICK_READERS_FOR_SQLITE: dict[str, Callable[[Any], Any]] = {
    "BooleanField": bool,
    "DateTimeField": lambda stored: datetime.fromisoformat(stored + "+00:00"),
}


@dataclass(frozen=True)
class Layout(Generic[_Row]):
    """How to select a model's columns, and how to make rows of what comes back."""

    model: type[_Row]
    select: str
    names: list[str]
    readers: list[tuple[str, Callable[[Any], Any]]]

    def where(self, condition: str) -> str:
        """In the order of their ids, which is also the order of locking."""
        return f"{self.select} WHERE {condition} ORDER BY {self.model._meta.pk.column}"

    def rows(self, fetched: Sequence[Sequence[Any]]) -> list[_Row]:
        found = []
        for values in fetched:
            # As unpickling does. `Model.__init__` takes longer than the query.
            found.append(made := object.__new__(self.model))
            made.__dict__ = fields = dict(zip(self.names, values, strict=False))
            for name, read in self.readers:
                if (stored := fields[name]) is not None:
                    fields[name] = read(stored)
            fields["_state"] = _stored()
        return found


def among(column: str, ids: Collection[int]) -> str:
    """A condition. Only whole numbers can get into it."""
    return f"{column} IN ({','.join(str(int(each)) for each in ids) or 'NULL'})"


def found_by(column: str, query: str) -> str:
    """A condition. PostgreSQL would plan `IN` as a join, which takes longer than running it."""
    is_sqlite = connections[DEFAULT_DB_ALIAS].vendor == "sqlite"
    return f"{column} IN ({query})" if is_sqlite else f"{column} = ANY(ARRAY({query}))"


def fetch(query: str, values: Sequence[object] = ()) -> list[tuple[Any, ...]]:
    return round_trips.read(query, values)


def select(model: type[_Row], *, lock: bool = False, **columns: object) -> list[_Row]:
    """The rows whose columns have these values. A list, set or dict stands for any of its ids."""
    where, values = _matching(columns)
    return select_where(model, where, *values, lock=lock)


def count(model: type[Model], **columns: object) -> int:
    """How many rows `select` would return."""
    where, values = _matching(columns)
    return int(fetch(f"SELECT count(*) FROM {model._meta.db_table} WHERE {where}", values)[0][0])


def select_where(model: type[_Row], where: str, *values: object, lock: bool = False) -> list[_Row]:
    layout = layout_of(model)
    is_locking = lock and connections[DEFAULT_DB_ALIAS].features.has_select_for_update
    return layout.rows(fetch(layout.where(where) + " FOR NO KEY UPDATE" * is_locking, values))


def get(model: type[_Row], pk: int, *, lock: bool = False) -> _Row:
    if not (found := select_where(model, f"id = {pk:d}", lock=lock)):
        raise model.DoesNotExist  # type: ignore[attr-defined]
    return found[0]


def insert(row: _Row, *, needs_id: bool = True) -> _Row:
    """A row that needs no id may be written later, with the rest of `round_trips.batched`."""
    names, query = _inserting(type(row))
    if needs_id:
        row.pk = round_trips.insert(query, _values(row, names))
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    else:
        round_trips.write(query, _values(row, names))
    return row


def update(row: Model, *names: str) -> None:
    round_trips.write(_updating(type(row), names), [*_values(row, names), row.pk])


def delete(model: type[Model], **columns: object) -> None:
    """For rows that no other points to."""
    where, values = _matching(columns)
    round_trips.write(f"DELETE FROM {model._meta.db_table} WHERE {where}", values)


def _matching(columns: Mapping[str, object]) -> tuple[str, list[object]]:
    conditions, values = ["TRUE"], []
    for column, value in columns.items():
        if isinstance(value, Collection) and not isinstance(value, str):
            conditions.append(among(column, value))
        else:
            conditions.append(f"{column} = %s")
            values.append(value)
    return " AND ".join(conditions), values


def _stored() -> ModelState:
    state = ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    return state


def _values(row: Model, names: tuple[str, ...]) -> list[Any]:
    values = []
    for field in _fields(type(row), names):
        # Most values are stored as they are, and Django takes five calls to find that out.
        value = getattr(row, field.attname)
        if type(value) not in (int, float, bool, str) or field.get_internal_type() == "JSONField":
            value = field.get_db_prep_save(value, connections[DEFAULT_DB_ALIAS])
        values.append(value)
    return values


@cache
def _fields(model: type[Model], names: tuple[str, ...]) -> list[Any]:
    return [model._meta.get_field(name) for name in names]


@cache
def layout_of(model: type[_Row], without: tuple[str, ...] = ()) -> Layout[_Row]:
    """The fields in `without` are deferred."""
    connection, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    quick_readers = _QUICK_READERS_FOR_SQLITE if connection.vendor == "sqlite" else {}
    fields: list[Any] = [each for each in model._meta.concrete_fields if each.name not in without]
    selected, readers = [], []
    for field in fields:
        if read := quick_readers.get(field.get_internal_type()):
            # The plus sign hides the column's type, so that the driver converts nothing.
            selected.append(f'+"{field.column}"')
            readers.append((field.attname, read))
        else:
            selected.append(f'"{field.column}"')
            readers += [(field.attname, read) for read in _djangos_readers(field)]
    names = [field.attname for field in fields]
    return Layout(model, f"SELECT {', '.join(selected)} FROM {table}", names, readers)


def _djangos_readers(field: Any) -> list[Callable[[Any], Any]]:
    connection, column = connections[DEFAULT_DB_ALIAS], field.get_col(field.model._meta.db_table)
    converters = connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    return [lambda stored, c=c: c(stored, column, connection) for c in converters]  # type: ignore[misc]


@cache
def _inserting(model: type[Model]) -> tuple[tuple[str, ...], str]:
    fields = [each for each in model._meta.concrete_fields if each is not model._meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    places = ", ".join(["%s"] * len(fields))
    query = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({places})"
    return tuple(field.name for field in fields), query


@cache
def _updating(model: type[Model], names: tuple[str, ...]) -> str:
    changes = ", ".join(f'"{field.column}" = %s' for field in _fields(model, names))
    return f"UPDATE {model._meta.db_table} SET {changes} WHERE {model._meta.pk.column} = %s"
