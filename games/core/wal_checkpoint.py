"""Emptying SQLite's write-ahead log, which otherwise keeps deleted data in its old pages."""

from django.db import connection

# Emptying it holds every move up while it waits for a reader, such as a backup.
BUSY_TIMEOUT_MS = 200


def truncate_wal() -> None:
    """Outside a transaction. If a reader is in the way, it is left for the next call."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        try:
            cursor.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_MS}")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual:d}")
