"""Sampling this machine. `top`, `advise`, `record` and `monitor` all use it."""

import hashlib
import hmac
import math
import os
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from server_sim.machines import cgroups
from server_sim.machines.accounting import Accounts, Activity
from server_sim.machines.gpus import Gpus
from server_sim.machines.memory import MemoryMeter
from server_sim.machines.processes import GB, Table, read_table
from server_sim.machines.sample import (
    HIDDEN_USERS,
    IDLE_WHEN_FULL,
    MAX_SECONDS,
    MAX_USES,
    Hiding,
    Sample,
    Use,
)

# A user with less than this of both is left out.
LEAST_WORKERS_LISTED, LEAST_GB_LISTED = 0.01, 0.05
# The CPU time for measuring shared memory: in the first sample, and then as a share of a core.
FIRST_MEMORY_SECONDS, MEMORY_SHARE = 0.2, 0.002


@dataclass
class _Sums:
    workers: float = 0
    cores: float = 0
    memory_gb: float = 0
    memory_is_exact: bool = True
    sessions: set[int] = field(default_factory=set)
    quota: float | None = None


class Sampler:
    """Each `take` covers the time since the one before, or since the sampler was made."""

    def __init__(self, first_memory_seconds: float = FIRST_MEMORY_SECONDS) -> None:
        self.cgroups = cgroups.Cgroups()
        self._gpus, self._memory = Gpus(), MemoryMeter(self.cgroups)
        self._first_memory_seconds = first_memory_seconds
        self.read_at, self._core_times = time.monotonic(), _core_times()
        self._oom_kills = self.cgroups.oom_kills()
        self._accounts = Accounts(read_table({}))
        # Of the last sample: what each process did, and the share of the time each core was idle.
        self.activities: list[Activity] = []
        self.idle_by_core: list[float] = []

    @property
    def table(self) -> Table:
        return self._accounts.table

    @property
    def hiding(self) -> Hiding | None:
        if sys.platform != "linux":
            return "platform" if len(self.table) < 0.9 * len(psutil.pids()) else None
        if not any(pid == 1 for pid, _born in self.table):
            return "hidepid"
        return None if any(each.is_kernel_thread for each in self.table.values()) else "container"

    def every(self, interval: float, duration: float | None = None) -> Iterator[Sample]:
        stop_at = self.read_at + (duration or math.inf) - interval / 2
        while self.read_at < stop_at:
            time.sleep(max(0.0, self.read_at + interval - time.monotonic()))
            yield self.take()

    def take(self) -> Sample:
        now, core_times, kills = time.monotonic(), _core_times(), self.cgroups.oom_kills()
        seconds = min(max(round(now - self.read_at, 2), 0.01), MAX_SECONDS)
        limits, memory = self.cgroups.of_the_machine(), psutil.virtual_memory()
        cores = math.ceil(usable := min(len(core_times), limits.cores))
        memory_gb = min(memory.total / GB, limits.memory_gb)
        available_gb = min(memory.available / GB, limits.available_gb)

        activities = self._accounts.advance(read_table(self.table), seconds, cores)
        self.activities = [each for each in activities if each.pid != os.getpid()]
        busy_by_core, self.idle_by_core = _shares_between(self._core_times, core_times)
        seen = sum(each.cores for each in activities)
        idle_cores = max(0, min(sum(self.idle_by_core), usable - seen))
        sums, hiding = self._sums(memory_gb - available_gb, seconds), self.hiding
        if hiding and usable == len(core_times):
            unseen = max(0, min(sum(busy_by_core), cores) - seen)
            is_full = idle_cores < IDLE_WHEN_FULL * cores
            sums[HIDDEN_USERS, 0] = _hidden(sums, unseen, is_full, memory_gb - available_gb)
        elif hiding and (taken := usable - seen - idle_cores) > IDLE_WHEN_FULL * cores:
            # Those outside a container count only as far as they keep it from its quota.
            sums[HIDDEN_USERS, 0] = _Sums(workers=taken, cores=taken)

        sample = Sample(
            seconds=seconds,
            cores=cores,
            idle_cores=round(idle_cores, 3),
            memory_gb=round(memory_gb, 2),
            available_gb=round(available_gb, 2),
            oom_kills=max(0, kills - self._oom_kills),
            sharing=self.cgroups.sharing(),
            hiding=hiding,
            uses=_uses(sums),
            gpus=self._gpus.count,
            gpu_uses=self._gpus.uses(self.table),
        )
        self.read_at, self._core_times, self._oom_kills = now, core_times, kills
        return sample

    def _sums(self, used_gb: float, seconds: float) -> dict[tuple[str, int], _Sums]:
        sums: dict[tuple[str, int], _Sums] = defaultdict(_Sums)
        for each in self.activities:
            own = sums[each.process.user, each.process.nice]
            own.workers += each.workers
            own.cores += each.cores
            if each.workers >= 0.5:
                own.sessions.add(each.process.session)
        self._count_short_lived_workers(sums)
        self._note_quotas(sums)
        budget, own_pid = self._first_memory_seconds + MEMORY_SHARE * seconds, os.getpid()
        self._first_memory_seconds = 0
        for key, held in self._memory.read(self.table, used_gb, budget).items():
            if key[0] != own_pid:
                own = sums[self.table[key].user, self.table[key].nice]
                own.memory_gb += held.gb
                own.memory_is_exact &= held.is_exact
        return sums

    def _count_short_lived_workers(self, sums: dict[tuple[str, int], _Sums]) -> None:
        """How long a process waited is lost when it ends, so those that wait now stand for them."""
        ended, awake = defaultdict[tuple[str, int], float](float), Counter[tuple[str, int]]()
        for each in self.activities:
            key = each.process.user, each.process.nice
            if each.has_ended:
                ended[key] += each.cores
            else:
                awake[key] += sum(t.sleeps is not None for t in each.process.threads.values())
        for key, cores in ended.items():
            if cores > sums[key].cores / 4:
                sums[key].workers = max(sums[key].workers, awake[key])

    def _note_quotas(self, sums: dict[tuple[str, int], _Sums]) -> None:
        """A user who waits for their own quota is not waiting for the others."""
        by_user = defaultdict(list)
        for (user, _nice), own in sums.items():
            by_user[user].append(own)
        living = sorted((e for e in self.activities if not e.has_ended), key=lambda e: e.workers)
        for user, pid in {each.process.user: each.pid for each in living}.items():
            workers = sum(own.workers for own in by_user[user])
            cores = sum(own.cores for own in by_user[user])
            # With more cores than the quota, some of the user's processes are outside that group.
            if (
                workers > cores + 0.25
                and 0.9 * cores <= (quota := self.cgroups.quota_of(pid)) < workers
            ):
                for own in by_user[user]:
                    own.quota = round(quota * max(own.workers, 0) / workers, 2)


def _uses(sums: dict[tuple[str, int], _Sums]) -> list[Use]:
    uses = [
        Use(
            user=user,
            nice=nice,
            workers=round(max(own.workers, 0), 2),
            # Rounded down, so that they never add up to more than the machine has.
            cores=math.floor(max(own.cores, 0) * 1000) / 1000,
            memory_gb=round(own.memory_gb, 2),
            memory_is_exact=own.memory_is_exact,
            logins=min(max(len(own.sessions), 1), 100),
            quota=own.quota,
        )
        for (user, nice), own in sums.items()
        if own.workers >= LEAST_WORKERS_LISTED or own.memory_gb >= LEAST_GB_LISTED
    ]
    return sorted(uses, key=lambda use: (-use.cores, -use.memory_gb))[:MAX_USES]


def _core_times() -> list[tuple[float, float, float]]:
    """Each core's seconds: busy, idle, and taken by the host of a virtual machine."""
    return [
        (
            each.user + each.system + getattr(each, "nice", 0),
            each.idle + getattr(each, "iowait", 0),
            sum(getattr(each, key, 0) for key in ("steal", "irq", "softirq")),
        )
        for each in psutil.cpu_times(percpu=True)
    ]


def _shares_between(
    before: list[tuple[float, float, float]], after: list[tuple[float, float, float]]
) -> tuple[list[float], list[float]]:
    """The share of the time that each core was busy, and that it was idle."""
    busy, idle = [], []
    for earlier, later in zip(before, after, strict=False):
        spent = [max(0.0, now - then) for then, now in zip(earlier, later, strict=True)]
        busy.append(spent[0] / sum(spent) if sum(spent) else 0)
        idle.append(spent[1] / sum(spent) if sum(spent) else 1)
    return busy, idle


def _hidden(
    seen: dict[tuple[str, int], _Sums], cores: float, is_full: bool, used_gb: float
) -> _Sums:
    """What the machine's totals have beyond the processes that can be seen."""
    workers = cores
    if is_full and sys.platform == "linux":
        # The threads that run or wait for a core just now, less the one that is asking.
        runnable = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0]) - 1
        workers = max(cores, runnable - sum(each.workers for each in seen.values()))
    memory_gb = max(0, used_gb - sum(each.memory_gb for each in seen.values()))
    return _Sums(workers, cores, memory_gb, memory_is_exact=False)


def with_hashed_names(sample: Sample, key: bytes) -> Sample:
    """Keyed, since anyone could hash every login on the machine and compare."""
    return sample.renamed(
        {
            name: "u" + hmac.new(key, name.encode(), hashlib.sha256).hexdigest()[:10]
            for name in sample.names - {HIDDEN_USERS}
        }
    )
