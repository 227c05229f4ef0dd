"""Whether the database's disk has room. When it has none, no move can be saved."""

import shutil
import sqlite3
import time
from pathlib import Path
from typing import Literal

from django.db import connection

LOW_BELOW_BYTES = 200_000_000
FULL_BELOW_BYTES = 1_000_000
# The web process writes its heartbeat every second, so a disk that stays full fails again sooner.
SECONDS_A_FAILURE_COUNTS = 5
# SQLite reports a quota that is used up as a failed write. The last is PostgreSQL's disk_full.
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE, "53100")

_failed_at = -float("inf")


def free_bytes() -> int | None:
    """None with PostgreSQL, whose disk may be on another machine."""
    if connection.vendor != "sqlite":
        return None
    return shutil.disk_usage(Path(connection.settings_dict["NAME"]).parent).free


def has_room_for(size: int) -> bool:
    """Without taking what classes need to play on."""
    return (free := free_bytes()) is None or free - size >= LOW_BELOW_BYTES


def is_the_cause_of(error: BaseException) -> bool:
    """Of a database error. If it is, `state` says so for a while."""
    global _failed_at
    cause = error.__cause__
    if (getattr(cause, "sqlite_errorcode", None) or getattr(cause, "sqlstate", None)) in _NO_ROOM:
        _failed_at = time.monotonic()
    return state() == "full"


def state() -> Literal["ok", "low", "full"]:
    free = free_bytes()
    has_failed = time.monotonic() - _failed_at < SECONDS_A_FAILURE_COUNTS
    if has_failed or (free is not None and free < FULL_BELOW_BYTES):
        return "full"
    return "low" if free is not None and free < LOW_BELOW_BYTES else "ok"
