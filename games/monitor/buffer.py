"""The samples that the site does not have yet, in a file that outlasts the monitor."""

import secrets
import sqlite3
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from server_sim.machines.sample import MAX_AGE, MAX_IN_A_BATCH, Sample
from server_sim.machines.sampler import with_hashed_names

# A week at one in five seconds. Past that the oldest are dropped.
MOST_SAMPLES = 120_000
BATCH_BYTES = 100_000

_TABLES = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA user_version = 1;
    CREATE TABLE IF NOT EXISTS stream (name TEXT);
    CREATE TABLE IF NOT EXISTS sample (
        number INTEGER PRIMARY KEY AUTOINCREMENT, boot TEXT, uptime REAL, clock REAL, content TEXT,
        is_hashed INTEGER
    );
"""


class Waiting(NamedTuple):
    number: int
    age: float
    content: str


class Buffer:
    """Each call has a connection of its own, so one thread can add while another sends.

    With a `key`, it gives every sample with hashed names, even one that was added with no key.
    """

    def __init__(self, file: Path, key: bytes | None = None) -> None:
        self._file, self._key = file, key
        with self._connected() as database:
            database.executescript(_TABLES)
            if not database.execute("SELECT name FROM stream").fetchone():
                database.execute("INSERT INTO stream VALUES (?)", [secrets.token_hex(12)])
            # The numbers start again in a new file, so the site must be able to tell files apart.
            self.stream: str = database.execute("SELECT name FROM stream").fetchone()[0]

    def add(self, sample: Sample) -> None:
        """The sample has just ended."""
        row = [_boot(), _uptime(), time.time(), self._content(sample), bool(self._key)]
        with self._connected() as database:
            database.execute("BEGIN IMMEDIATE")
            number = database.execute(
                "INSERT INTO sample VALUES (NULL, ?, ?, ?, ?, ?)", row
            ).lastrowid
            database.execute("DELETE FROM sample WHERE number <= ? - ?", [number, MOST_SAMPLES])
            database.execute("COMMIT")

    def oldest(self) -> list[Waiting]:
        """As many as go in one request."""
        found, size = list[Waiting](), 0
        with self._connected() as database:
            rows = database.execute(
                "SELECT * FROM sample ORDER BY number LIMIT ?", [MAX_IN_A_BATCH]
            )
            for number, boot, uptime, clock, content, is_hashed in rows.fetchall():
                if found and (size := size + len(content)) > BATCH_BYTES:
                    break
                is_ready = is_hashed or not self._key
                ready = content if is_ready else self._content(Sample.model_validate_json(content))
                found.append(Waiting(number, _age(boot, uptime, clock), ready))
        return found

    def forget_up_to(self, number: int) -> None:
        with self._connected() as database:
            database.execute("DELETE FROM sample WHERE number <= ?", [number])

    def count(self) -> int:
        with self._connected() as database:
            return int(database.execute("SELECT COUNT(*) FROM sample").fetchone()[0])

    def _content(self, sample: Sample) -> str:
        named = with_hashed_names(sample, self._key) if self._key else sample
        return named.model_dump_json(exclude_defaults=True)

    def _connected(self) -> "closing[sqlite3.Connection]":
        return closing(sqlite3.connect(self._file, timeout=30, isolation_level=None))


def _age(boot: str, uptime: float, clock: float) -> float:
    """The uptime is right whatever the clock says. Across a restart there is only the clock."""
    age = _uptime() - uptime if boot == _boot() else max(time.time() - clock, _uptime())
    return round(min(max(age, 0), MAX_AGE), 3)


def _uptime() -> float:
    # The monotonic clock stands still while a Linux machine sleeps.
    clock = getattr(time, "CLOCK_BOOTTIME", None)
    return time.monotonic() if clock is None else time.clock_gettime(clock)


@cache
def _boot() -> str:
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return secrets.token_hex()
