"""A backup is an SQLite database, whatever it was made from, with one more table for its manifest.

So an old one is brought up to date by the same migrations as a live database.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from django.apps import apps
from django.conf import settings
from django.contrib.auth import SESSION_KEY as SIGNED_IN
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from pydantic import BaseModel, ValidationError

from games.accounts.sessions import SessionStore
from games.classroom.models import Heartbeat, Room
from games.classroom.services.play.deadlines import OUTAGE_AFTER
from games.experiments.models import Run
from games.operations.preparation import check_database_is_prepared
from server_sim.errors import InputError
from server_sim.i18n import phrase as _

_COUNTED = {
    "teachers": "auth_user",
    "rooms": "classroom_room",
    "moves": "classroom_move",
    "runs": "experiments_run",
}


class Manifest(BaseModel):
    version: Literal[1] = 1
    code_version: str
    made_at: datetime


def back_up(file: Path, *, replace: bool = False) -> dict[str, int]:
    if file.exists() and not replace:
        raise InputError.because(_("exists. Choose another name, or add --replace"))
    if "auth_user" not in connection.introspection.table_names():
        raise InputError.because(_("was not written: the database is empty. Check --data-dir"))
    with _scratch_file(file.parent) as draft:
        if connection.vendor == "sqlite":
            with closing(sqlite3.connect(draft)) as copy:
                connection.connection.backup(copy)
        else:
            check_database_is_prepared()
            migrate_file(draft)
            with connected_to(draft) as alias:
                copy_rows(DEFAULT_DB_ALIAS, alias)
        contents = _seal(draft)
        draft.chmod(0o600)
        draft.replace(file)
    return contents


def restore(file: Path, *, replace: bool = False) -> tuple[dict[str, int], Path | None]:
    """Also returns the backup of what was replaced, if anything was."""
    with _scratch_file(settings.DATA_DIR) as copy:
        shutil.copyfile(file, copy)
        contents = _examine(copy)
        migrate_file(copy)
        call_command("migrate", verbosity=0, interactive=False)
        earlier = _make_way(replace)
        with connected_to(copy) as alias:
            copy_rows(alias, DEFAULT_DB_ALIAS)
    return contents, earlier


@contextmanager
def _scratch_file(folder: Path) -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix=".server-sim-", dir=folder) as scratch:
            yield Path(scratch) / "db.sqlite3"
    except OSError as error:
        cause = _(
            "cannot be copied through the folder %(path)s: %(why)s",
            path=str(folder),
            why=error.strerror,
        )
        raise InputError.because(cause) from None


def _seal(draft: Path) -> dict[str, int]:
    """Sign-ins are left out, so that whoever finds a backup cannot use them."""
    manifest = Manifest(code_version=version("server-sim"), made_at=timezone.now())
    with closing(sqlite3.connect(draft, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode=DELETE")
        database.create_function("is_anonymous", 1, _is_anonymous)
        database.execute("DELETE FROM django_session WHERE NOT is_anonymous(session_data)")
        database.execute("CREATE TABLE manifest AS SELECT ? AS json", [manifest.model_dump_json()])
        database.execute("VACUUM")
        return _count(database)


def _is_anonymous(session: str) -> bool:
    return bool(data := SessionStore().decode(session)) and SIGNED_IN not in data


def _examine(copy: Path) -> dict[str, int]:
    too_new = InputError.because(_("is from a later release. Upgrade Server Commons first"))
    with copy.open("rb") as start:
        if start.read(15) != b"SQLite format 3":
            raise InputError.because(_("is not a backup. If it is compressed, unpack it first"))
    try:
        with closing(sqlite3.connect(copy)) as database:
            if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            if not database.execute(
                "SELECT 1 FROM sqlite_master WHERE name = 'manifest'"
            ).fetchone():
                raise InputError.because(_("is a database, but not one from server-sim backup"))
            [stored] = database.execute("SELECT json FROM manifest").fetchone()
            applied = set(database.execute("SELECT app, name FROM django_migrations"))
            known = MigrationLoader(None).disk_migrations
            if applied - {*known, *(old for each in known.values() for old in each.replaces)}:
                raise too_new
            Manifest.model_validate_json(stored)
            return _count(database)
    except sqlite3.DatabaseError as error:
        raise InputError.because(_("is damaged or cut short: %(why)s", why=str(error))) from None
    except ValidationError:
        raise too_new from None


def _make_way(replace: bool) -> Path | None:
    now = timezone.now()
    is_served = Heartbeat.objects.filter(at__gt=now - OUTAGE_AFTER).exists()
    # An embedded server is found by its lock on the data folder.
    if is_served and connection.vendor != "sqlite":
        raise InputError.because(_("was not restored: a web process is running. Stop it first"))
    if not (User.objects.exists() or Room.objects.exists() or Run.objects.exists()):
        return None
    if not replace:
        raise InputError.because(_("was not restored: the database holds data. Add --replace"))
    earlier: Path = settings.DATA_DIR / f"before-restore-{now:%Y%m%d-%H%M%S}.backup"
    back_up(earlier)
    return earlier


def _count(database: sqlite3.Connection) -> dict[str, int]:
    return {
        name: database.execute(f"SELECT COUNT(*) FROM {table}").fetchone()[0]
        for name, table in _COUNTED.items()
    }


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
