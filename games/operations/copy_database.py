"""Copying every row from one database to another, of either kind."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, transaction

from server_sim.errors import InputError
from server_sim.i18n import phrase as _

ROWS_AT_ONCE = 500


def migrate_file(file: Path) -> None:
    """In another process, since a data migration works on the default database."""
    ended = subprocess.run(
        [sys.executable, "-P", "-m", "games.cli", "manage", "migrate", "--skip-checks"],
        env=os.environ | {"DATABASE_URL": f"sqlite:///{quote(str(file.resolve()))}"},
        capture_output=True,
        text=True,
    )
    if ended.returncode:
        why = ended.stderr.strip().rpartition("\n")[2]
        raise InputError.because(_("cannot be brought up to date: %(why)s", why=why))


@contextmanager
def connected_to(file: Path) -> Iterator[str]:
    """Yields the alias of an SQLite file."""
    alias, engine = "file", {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "OPTIONS": {}}
    connections.settings[alias] = connections.settings[DEFAULT_DB_ALIAS] | engine
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


def copy_rows(source: str, target: str) -> None:
    """The target loses what it had, or else nothing. Both have had every migration."""
    models, writer = apps.get_models(include_auto_created=True), connections[target]
    tables = [model._meta.db_table for model in models]
    with transaction.atomic(source), transaction.atomic(target), writer.cursor() as cursor:
        if connections[source].vendor == "postgresql":
            # One moment's rows, though a class plays on.
            connections[source].cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for statement in writer.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for model in models:
            fields: list[Any] = list(model._meta.concrete_fields)
            columns = ", ".join(writer.ops.quote_name(field.column) for field in fields)
            places = ", ".join(["%s"] * len(fields))
            stored = model._base_manager.using(source).order_by()
            rows = (
                [f.get_db_prep_save(value, writer) for f, value in zip(fields, row, strict=True)]
                for row in stored.values_list(*(f.attname for f in fields)).iterator(ROWS_AT_ONCE)
            )
            while some := list(islice(rows, ROWS_AT_ONCE)):
                cursor.executemany(
                    f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({places})", some
                )
        for statement in writer.ops.sequence_reset_sql(no_style(), list(models)):
            cursor.execute(statement)
