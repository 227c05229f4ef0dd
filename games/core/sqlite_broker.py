"""The embedded broker: a kombu transport that keeps its messages in one SQLite table.

kombu's own transport for SQL needs SQLAlchemy, which adds 19 MB to every process. It also takes
the write lock for each look at an empty queue, and never deletes a message.
"""

import sqlite3
from functools import cached_property
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils import json


class Channel(virtual.Channel):
    @cached_property
    def _database(self) -> sqlite3.Connection:
        # kombu's pool lends a channel to one thread at a time.
        file = self.connection.client.transport_options["file"]
        database = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        # A message that a power cut loses is sent again, since its run is still queued.
        database.execute("PRAGMA synchronous=OFF")
        database.execute(
            "CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY AUTOINCREMENT, queue, body)"
        )
        return database

    def _put(self, queue: str, message: Any, **_options: object) -> None:
        query = "INSERT INTO message (queue, body) VALUES (?, ?)"
        self._database.execute(query, (queue, json.dumps(message)))

    def _get(self, queue: str, timeout: object = None) -> Any:
        query = "SELECT id, body FROM message WHERE queue = ? ORDER BY id LIMIT 1"
        while found := self._database.execute(query, (queue,)).fetchall():
            [(number, body)] = found
            # Another worker may have taken it first.
            if self._database.execute("DELETE FROM message WHERE id = ?", (number,)).rowcount:
                return json.loads(body)
        raise Empty

    def _size(self, queue: str) -> int:
        query = "SELECT count(*) FROM message WHERE queue = ?"
        return int(self._database.execute(query, (queue,)).fetchone()[0])

    def _purge(self, queue: str) -> int:
        return self._database.execute("DELETE FROM message WHERE queue = ?", (queue,)).rowcount


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.15
    connection_errors: Any = (*virtual.Transport.connection_errors, sqlite3.OperationalError)
