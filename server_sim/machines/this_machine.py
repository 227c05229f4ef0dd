"""The machine that this process runs on, and the part of it that this process may use."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import psutil

from server_sim import quantities
from server_sim.errors import InputError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.machines.accounting import Activity
from server_sim.machines.advice import Job, Room, WorkerAdvice, advice_for
from server_sim.machines.sample import HIDDEN_USERS, IDLE_WHEN_FULL, Sample
from server_sim.machines.sampler import Sampler
from server_sim.machines.shares import Claim, claims_in
from server_sim.machines.users import gigabytes

SECONDS = 0.8


@dataclass(frozen=True)
class Allowance:
    """What CPU affinity and cgroups leave to this process, and to those that it starts."""

    sample: Sample
    # The numbers of the cores that it may run on, if those are not all.
    affinity: frozenset[int] | None
    quota: float
    memory_gb: float
    available_gb: float

    @classmethod
    def of(cls, sampler: Sampler, sample: Sample) -> "Allowance":
        limits, own = sampler.cgroups.of_this_process(), _affinity(0)
        return cls(
            sample=sample,
            affinity=own if own and len(own) < sample.cores else None,
            quota=limits.cores,
            memory_gb=round(min(sample.memory_gb, limits.memory_gb), 2),
            available_gb=min(sample.available_gb, limits.available_gb),
        )

    @property
    def cores(self) -> int:
        return math.ceil(min(len(self.affinity or ()) or self.sample.cores, self.quota))

    def notes(self) -> Iterator[Phrase]:
        if self.affinity:
            cores = quantities.cores(len(self.affinity))
            yield _("CPU affinity lets you run on %(cores)s.", cores=cores)
        if self.quota < self.sample.cores:
            yield _("Your cgroup limits you to %(cores)s.", cores=quantities.cores(self.quota))
        if self.memory_gb < self.sample.memory_gb:
            yield _("Your cgroup limits you to %(size)s GB.", size=gigabytes(self.memory_gb))


def sample_machine(seconds: float = SECONDS) -> Sample:
    """Samples what each user does on this machine. It needs no privilege.

    Args:
        seconds: How long to watch.

    Returns:
        The sample. It leaves out the process that asks.
    """
    return _sampled(Sampler(), seconds)


def advise_workers(
    core_hours: float,
    worker_memory_gb: float = 0,
    command: str = "YOUR_COMMAND",
    seconds: float = SECONDS,
) -> WorkerAdvice:
    """Says how many workers to start on this machine now, and at what nice.

    Args:
        core_hours: The hours that the job would take on one core.
        worker_memory_gb: The memory that each worker needs.
        command: The shell command that starts the job.
        seconds: How long to watch the machine first.

    Returns:
        The workers, the nice value and the expected minutes, with the line to run.

    Raises:
        InputError: If a number is out of range, or not even one worker fits in memory.

    Example:
        >>> advise_workers(core_hours=8, seconds=0.1).workers >= 1
        True
    """
    job = Job.parse({"core_hours": core_hours, "worker_memory_gb": worker_memory_gb})
    # It needs the free memory, and not each user's.
    sampler = Sampler(first_memory_seconds=0)
    return advice_for(job, _room(sampler, _sampled(sampler, seconds)), command)


def _sampled(sampler: Sampler, seconds: float) -> Sample:
    if not 0.1 <= seconds <= 3600:
        raise InputError.because(_("must be from 0.1 to 3,600"), "seconds")
    return next(sampler.every(seconds))


def _room(sampler: Sampler, sample: Sample) -> Room:
    allowance = Allowance.of(sampler, sample)
    me = next(process for (pid, _born), process in sampler.table.items() if pid == os.getpid())
    busy = [each for each in sampler.activities if each.workers >= 0.01]
    hidden = [claim for claim in claims_in(sample) if claim.user == HIDDEN_USERS]
    cores, is_full = sample.cores, sample.is_full
    parts = [1.0] * len(busy)
    if own := allowance.affinity:
        cores = len(own)
        by_core = zip(sampler.cgroups.online_cores(), sampler.idle_by_core, strict=False)
        idle = sum(share for core, share in by_core if core in own)
        is_full = idle < IDLE_WHEN_FULL * cores
        *parts, part = _parts_within(own, sample.cores, busy, sum(c.workers for c in hidden))
        hidden = [c._replace(workers=c.workers * part, most=c.most * part) for c in hidden]
    within_quota = {
        u.user: u.wanted_cores / u.workers for u in sample.uses if u.quota and u.workers
    }
    claims = [
        Claim(
            user=each.process.user,
            login=each.process.session,
            nice=each.process.nice,
            workers=each.workers * part,
            most=(each.workers * within_quota.get(each.process.user, 1) if is_full else each.cores)
            * part,
        )
        for each, part in zip(busy, parts, strict=True)
    ]
    quota_of = sampler.cgroups.quota_of
    own_quota = quota_of(os.getpid())
    return Room(
        cores=cores,
        available_gb=allowance.available_gb,
        sharing=sample.sharing,
        claims=[claim for claim in (*claims, *hidden) if claim.workers > 0],
        hiding=sample.hiding,
        user=me.user,
        login=me.session,
        nice=me.nice,
        quota=allowance.quota,
        workers_in_quota=sum(
            each.workers
            for each in busy
            if each.process.user == me.user
            and allowance.quota < sample.cores
            and quota_of(each.pid) == own_quota
        ),
        has_hyperthreads=(psutil.cpu_count(logical=False) or math.inf) < len(sampler.idle_by_core),
        limits=list(allowance.notes()),
    )


def _parts_within(
    own: frozenset[int], cores: int, busy: list[Activity], hidden_workers: float
) -> list[float]:
    """The part of each one's workers that would stay on these cores, and last that of the hidden.

    Workers that may also run elsewhere move there, until those cores are as crowded.
    """
    # One that has ended is taken to have been free to run on another core.
    allowed = [_affinity(each.pid) or own | {-1} for each in busy]
    free = hidden_workers + sum(
        each.workers for each, to in zip(busy, allowed, strict=True) if not to <= own
    )
    staying = min(len(own) / cores, max(0, 1 - (cores - len(own)) / free)) if free else 0
    parts = [1.0 if to <= own else staying * bool(to & own) for to in allowed]
    return [*parts, staying]


def _affinity(pid: int) -> frozenset[int] | None:
    if sys.platform == "linux":
        with suppress(OSError):
            return frozenset(os.sched_getaffinity(pid))
    return None
