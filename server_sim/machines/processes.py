"""Reading the process table. It reads no command line, and needs no privilege.

On Linux it reads /proc itself, since psutil takes too long for thousands of processes.
"""

import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import psutil

GB = 1024**3

# Flags of a process: it is the kernel's, or it was forked and has run no other program since.
_KERNEL_THREAD, _FORK = 0x00200000, 0x40

# A process's number is used again, but not with the same time of birth.
Identity = tuple[int, float]


class Thread(NamedTuple):
    waited_seconds: float
    # How often it has gone to sleep. It is read only while the thread runs or waits for a core.
    sleeps: int | None = None


@dataclass(slots=True)
class Process:
    user: str
    parent: int
    nice: int
    cpu_seconds: float
    # The CPU time of the children that have ended, and that it has reaped.
    reaped_seconds: float
    resident_gb: float
    # By the monotonic clock. On a crowded server, reading every process takes seconds.
    read_at: float
    session: int = 0
    threads: Mapping[str, Thread] = field(default_factory=dict)
    is_kernel_thread: bool = False
    is_a_fork: bool = False
    # The line of /proc that all this was read from, if the process was asleep then.
    stat_while_asleep: bytes | None = None


Table = dict[Identity, Process]


def read_table(earlier: Table) -> Table:
    """A process that has slept since the `earlier` table is shared with it, or not read in full."""
    if sys.platform != "linux":
        return _read_with_psutil()
    found: Table = {}
    sleepers = {process.stat_while_asleep: identity for identity, process in earlier.items()}
    for pid in psutil.pids():
        with suppress(OSError, ValueError, IndexError):
            if identity := sleepers.get(line := _content(f"/proc/{pid}/stat")):
                process = earlier[identity]
                process.read_at = time.monotonic()
            else:
                identity, process = _read(pid, line, earlier)
            found[identity] = process
    # The time of one that has ended meanwhile may be in its parent's figures already.
    alive = set(psutil.pids())
    return {identity: process for identity, process in found.items() if identity[0] in alive}


def _read(pid: int, line: bytes, earlier: Table) -> tuple[Identity, Process]:
    # The fields of proc_pid_stat(5), from the third. The name before them may hold brackets.
    stat = line.rpartition(b")")[2].split(None, 22)
    identity, is_running = (pid, float(stat[19])), stat[0] == b"R"
    ticks, page = _units()
    cpu_seconds = (int(stat[11]) + int(stat[12])) / ticks
    known = earlier.get(identity)
    if known and known.cpu_seconds == cpu_seconds and not is_running:
        user, threads = known.user, known.threads
    else:
        user = _login_of(os.stat(f"/proc/{pid}").st_uid)  # noqa: PTH116
        threads = _threads(pid, int(stat[17]), is_running)
    return identity, Process(
        user=user,
        parent=int(stat[1]),
        nice=int(stat[16]),
        cpu_seconds=cpu_seconds,
        reaped_seconds=(int(stat[13]) + int(stat[14])) / ticks,
        resident_gb=int(stat[21]) * page / GB,
        read_at=time.monotonic(),
        session=int(stat[3]),
        threads=threads,
        is_kernel_thread=bool(int(stat[6]) & _KERNEL_THREAD),
        is_a_fork=bool(int(stat[6]) & _FORK),
        stat_while_asleep=None if is_running else line,
    )


def _threads(pid: int, count: int, is_running: bool) -> dict[str, Thread]:
    """On a full server, CPU time alone would hide how many workers there are."""
    found = {}
    for thread in os.listdir(f"/proc/{pid}/task") if count > 1 else [str(pid)]:  # noqa: PTH208
        folder, waited, sleeps = f"/proc/{pid}/task/{thread}", 0.0, None
        # Some kernels keep no schedstat.
        with suppress(OSError, IndexError, ValueError):
            waited = int(_content(f"{folder}/schedstat").split()[1]) / 1e9
        with suppress(OSError, IndexError, ValueError):
            if is_running and b"\nState:\tR" in (status := _content(f"{folder}/status")):
                sleeps = int(status.partition(b"\nvoluntary_ctxt_switches:")[2].split()[0])
        found[thread] = Thread(waited, sleeps)
    return found


def proportional_gb(pid: int) -> float | None:
    """Its memory, with each shared page divided among those who share it (PSS).

    Linux tells that only to the process's own user and to root.
    """
    try:
        return int(_content(f"/proc/{pid}/smaps_rollup").split(b"\nPss:")[1].split()[0]) / 1024**2
    except (OSError, IndexError, ValueError):
        return None


def _content(path: str) -> bytes:
    """Python's file objects would take most of a sample's time."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 16384)
    finally:
        os.close(descriptor)


@cache
def _units() -> tuple[int, int]:
    return os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")


@cache
def _login_of(uid: int) -> str:
    import pwd  # Windows has none.

    try:
        return _as_a_name(pwd.getpwuid(uid).pw_name)
    except KeyError:
        return str(uid)


def _as_a_name(login: str) -> str:
    return "".join(each if each.isprintable() else "?" for each in login)[:80] or "?"


def _read_with_psutil() -> Table:
    found: Table = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error), process.oneshot():
            times = process.cpu_times()
            found[process.pid, process.create_time()] = Process(
                user=_as_a_name(process.username()),
                parent=process.ppid(),
                nice=0 if psutil.WINDOWS else min(process.nice(), 19),
                cpu_seconds=times.user + times.system,
                reaped_seconds=times.children_user + times.children_system,
                resident_gb=process.memory_info().rss / GB,
                read_at=time.monotonic(),
            )
    # On Windows, process 0 has the idle time.
    return {identity: process for identity, process in found.items() if identity[0]}
