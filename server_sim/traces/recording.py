"""Sampling who computes on this machine. It reads no command line, and needs no privilege."""

import csv
import hashlib
import hmac
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple

import psutil

HEADER = "# server-sim record, version 1"
COLUMNS = (
    *("time", "interval", "user", "nice", "workers", "cpu_seconds", "memory_gb"),
    *("server_cores", "server_memory_gb"),
)
MIN_CPU_SHARE = 0.01
MIN_MEMORY_GB = 1.0

_GB = 1024**3

# A process's number is used again, but not with the same time of birth.
Identity = tuple[int, float]


@dataclass(frozen=True)
class Process:
    """`cpu_seconds` includes its children that have ended. `waited` is by thread, for a core."""

    user: str
    parent: int
    nice: int
    cpu_seconds: float
    memory_gb: float
    waited: Mapping[str, float]
    # By the monotonic clock. On a crowded server, reading every process takes seconds.
    read_at: float


class Use(NamedTuple):
    user: str
    nice: int
    workers: float
    cpu_seconds: float
    memory_gb: float


def look() -> dict[Identity, Process]:
    found = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error), process.oneshot():
            found[process.pid, process.create_time()] = Process(
                user=process.username(),
                parent=process.ppid(),
                nice=process.nice(),
                cpu_seconds=sum(process.cpu_times()[:4]),
                memory_gb=process.memory_info().rss / _GB,
                waited=_waited(process.pid),
                read_at=time.monotonic(),
            )
    return {identity: each for identity, each in found.items() if identity[0] != os.getpid()}


def _waited(pid: int) -> dict[str, float]:
    """On a full server, CPU time alone would hide how many workers there are."""
    waited = {}
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError, IndexError, ValueError):
                waited[thread.name] = int((thread / "schedstat").read_text().split()[1]) / 1e9
    return waited


def use_between(
    before: Mapping[Identity, Process], after: Mapping[Identity, Process], seconds: float
) -> list[Use]:
    """By user and nice. Workers are the mean number of threads that ran or waited to."""
    by_number = {pid: process for (pid, _born), process in before.items()}
    alive = {pid for pid, _born in before.keys() & after.keys()}
    # A parent inherits all the time of a child that ends, and most of that is counted already.
    counted: dict[int, float] = defaultdict(float)
    for identity in before.keys() - after.keys():
        parent, seen = before[identity].parent, set()
        while parent not in alive and parent in by_number and parent not in seen:
            seen.add(parent)
            parent = by_number[parent].parent
        counted[parent] += before[identity].cpu_seconds

    sums: dict[tuple[str, int], list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for identity, process in after.items():
        earlier = before.get(identity)
        used = process.cpu_seconds - (earlier.cpu_seconds + counted[identity[0]] if earlier else 0)
        had = earlier.waited if earlier else {}
        waited = sum(max(0.0, now - had.get(thread, 0)) for thread, now in process.waited.items())
        elapsed = process.read_at - earlier.read_at if earlier else seconds
        own = sums[process.user, process.nice]
        own[0] += (max(0.0, used) + waited) / elapsed
        own[1] += max(0.0, used)
        own[2] += process.memory_gb
    return [
        Use(user, nice, round(workers, 2), round(used, 2), round(memory, 2))
        for (user, nice), (workers, used, memory) in sorted(sums.items())
        if used >= MIN_CPU_SHARE * seconds or memory >= MIN_MEMORY_GB
    ]


def record(
    file: IO[str], interval: float, duration: float | None = None, key: bytes | None = None
) -> Iterator[list[Use]]:
    """Writes each sample, and then yields it. With a `key`, names are hashed with it."""
    writer = csv.writer(file, lineterminator="\n")
    server = psutil.cpu_count() or 1, round(psutil.virtual_memory().total / _GB, 1)
    began = then = time.monotonic()
    started_at, before = datetime.now().astimezone(), look()
    while duration is None or then - began < duration - interval / 2:
        time.sleep(max(0.0, then + interval - time.monotonic()))
        now, ended_at, after = time.monotonic(), datetime.now().astimezone(), look()
        uses = use_between(before, after, now - then)
        when = started_at.isoformat(timespec="milliseconds"), round(now - then, 2)
        for use in uses:
            writer.writerow([*when, hashed(use.user, key) if key else use.user, *use[1:], *server])
        file.flush()
        yield uses
        then, started_at, before = now, ended_at, after


def hashed(name: str, key: bytes) -> str:
    """Keyed, since anyone could hash every login on the machine and compare."""
    return "u" + hmac.new(key, name.encode(errors="replace"), hashlib.sha256).hexdigest()[:10]
