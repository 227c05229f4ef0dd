"""What every command that uses the database does first."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.conf import settings
from django.db import Error, connection, connections
from filelock import FileLock, Timeout

from games.core import environment
from games.core.data_dir import data_dir
from server_sim.errors import InputError
from server_sim.i18n import phrase as _

logger = logging.getLogger(__name__)


@contextmanager
def using_the_database(*, may_be_emptied: bool = False) -> Iterator[None]:
    os.environ["DJANGO_SETTINGS_MODULE"] = "games.settings"
    folder = _data_dir()
    django.setup()
    if not may_be_emptied:
        check_database_is_not_emptied()
    try:
        yield
    except (Error, sqlite3.Error) as error:
        where = "DATABASE_URL" if environment.text("DATABASE_URL") else str(folder)
        cause = _("cannot use the database in %(where)s: %(why)s", where=where, why=str(error))
        raise InputError.because(cause) from None
    finally:
        connections.close_all()


def check_database_is_not_emptied() -> None:
    """SQLite takes an empty file for a new database, so a loss would pass unnoticed."""
    if connection.vendor != "sqlite":
        return
    file = Path(connection.settings_dict["NAME"])
    if file.exists() and not file.stat().st_size:
        cause = _(
            "the database %(file)s is an empty file, so its data has been lost. Bring it back with "
            "server-sim restore BACKUP, or delete the file to start a new installation",
            file=str(file),
        )
        raise InputError.because(cause)
    if not file.exists() and Path(str(settings.STATIC_ROOT)).exists():
        logger.warning("This folder has been used before, but %s is gone. A new one is made", file)


def require_services() -> None:
    for name in ("DATABASE_URL", "REDIS_URL"):
        if not environment.text(name):
            raise InputError.because(_("is not set. With no services, use server-sim serve"), name)


@contextmanager
def own_data_dir() -> Iterator[Path]:
    folder = _data_dir()
    lock = FileLock(folder / "serve.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        cause = _(
            "another server-sim is already using %(folder)s. Stop it, or add --data-dir",
            folder=str(folder),
        )
        raise InputError.because(cause) from None
    try:
        yield folder
    finally:
        lock.release()


def _data_dir() -> Path:
    try:
        folder = data_dir()
        (folder / "serve.lock").touch()
    except OSError as error:
        cause = _("cannot keep data in %(path)s: %(why)s", path=error.filename, why=error.strerror)
        raise InputError.because(cause) from None
    return folder
