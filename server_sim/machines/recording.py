"""The format of `server-sim record`, which `read_log` reads."""

import csv
import math
from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from typing import IO

import numpy as np

from server_sim.engine.arrays import Flags
from server_sim.machines.history import History
from server_sim.machines.sample import HIDDEN_USERS, Sample

HEADER = "# server-sim record, version 1"
COLUMNS = (
    *("time", "interval", "user", "nice", "workers", "cpu_seconds", "memory_gb"),
    *("server_cores", "server_memory_gb"),
)
FIRST_LINES = f"{HEADER}\n{','.join(COLUMNS)}\n"
# A user with less than this of both gets no row.
LEAST_CORES, LEAST_MEMORY_GB = 0.01, 1.0


def rows_of(sample: Sample, started_at: datetime) -> Iterator[tuple[object, ...]]:
    when = started_at.isoformat(timespec="milliseconds"), sample.seconds
    server = sample.cores, round(sample.memory_gb, 1)
    for use in sample.uses:
        if use.user != HIDDEN_USERS and (
            use.cores >= LEAST_CORES or use.memory_gb >= LEAST_MEMORY_GB
        ):
            cpu_seconds = math.floor(use.cores * sample.seconds * 100) / 100
            yield *when, use.user, use.nice, use.workers, cpu_seconds, use.memory_gb, *server


def have_rows(history: History) -> Flags:
    """Which of its entries a recording has."""
    entries = history.entries
    return np.asarray((entries["cores"] >= LEAST_CORES) | (entries["memory_gb"] >= LEAST_MEMORY_GB))


def write_history(file: IO[str], history: History, names: Sequence[str], zone: tzinfo) -> None:
    """Each frame becomes a sample."""
    frames, entries = history.frames, history.entries[have_rows(history)]
    shared = [
        (
            datetime.fromtimestamp(start, zone).isoformat(timespec="milliseconds"),
            round(seconds, 2),
            round(cores),
            round(memory_gb, 1),
        )
        for start, seconds, cores, memory_gb in frames[
            ["start", "seconds", "cores", "memory_gb"]
        ].tolist()
    ]
    file.write(FIRST_LINES)
    writer = csv.writer(file, lineterminator="\n")
    for first in range(0, len(entries), 10_000):
        for frame, user, nice, workers, cores, held in entries[first : first + 10_000].tolist():
            time, seconds, *server = shared[frame]
            used = (f"{each:.2f}" for each in (workers, cores * seconds, held))
            writer.writerow([time, seconds, names[user], nice, *used, *server])
