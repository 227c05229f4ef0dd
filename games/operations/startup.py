"""What every command that uses the database does first."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.db import Error, connections
from filelock import FileLock, Timeout

from games import environment
from games.data_dir import data_dir
from server_sim.errors import InputError
from server_sim.text import phrase as _


@contextmanager
def using_the_database() -> Iterator[None]:
    os.environ["DJANGO_SETTINGS_MODULE"] = "games.settings"
    folder = _data_dir()
    django.setup()
    try:
        yield
    except (Error, sqlite3.Error) as error:
        where = "DATABASE_URL" if environment.text("DATABASE_URL") else str(folder)
        cause = _("cannot use the database in %(where)s: %(why)s", where=where, why=str(error))
        raise InputError.because(cause) from None
    finally:
        connections.close_all()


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
