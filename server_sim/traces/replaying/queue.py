"""A log's jobs in a batch queue, with what a rule makes their users change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from server_sim import policies as p
from server_sim.engine.arrays import Flags, Floats, Indices
from server_sim.engine.spec import Server
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.traces.log import Log
from server_sim.traces.replaying.pools import Pool
from server_sim.traces.replaying.simulation import Replay, Replayer, bounded_slowdown

MAX_PARTS_FOR_A_JOB = 4
# A pool with less of the work does not make the whole cluster overloaded.
LEAST_SHARE_THAT_COUNTS = 0.1


@dataclass(frozen=True, eq=False)
class QueuePlan:
    """How each pool's queue is run. `growth` is the share that is added to every pool.

    `requests` take the place of the times that the jobs asked for, where they are not NaN.
    """

    backfills: bool
    has_fair_share: bool
    half_life: int
    max_cores_per_user: int | None = None
    max_gpus_per_user: int | None = None
    max_seconds: int | None = None
    growth: float = 0
    requests: Floats | None = None

    def policy(self) -> p.BatchQueue:
        return p.BatchQueue(
            backfill="easy" if self.backfills else "none",
            order="fair_share" if self.has_fair_share else "arrival",
            half_life=self.half_life,
            max_cores_per_user=self.max_cores_per_user,
            max_time=self.max_seconds,
        )


@dataclass(frozen=True, eq=False)
class _Parts:
    """What is submitted. The parts of one `job` follow each other, here and in time."""

    job: Indices
    runtime: Floats
    requested: Floats

    def before_each(self, seconds: Floats) -> Floats:
        """The sum over the earlier parts of the same job."""
        so_far = seconds.cumsum() - seconds
        return np.asarray(so_far - so_far[np.searchsorted(self.job, self.job)])


def replay_queue(log: Log, pools: Sequence[Pool], plan: QueuePlan) -> tuple[Replay, Flags]:
    """Also returns which jobs the plan has narrowed, split or cut short.

    A job's time counts from when it could start. Its `wait` is all the time beyond its run time.
    """
    delay, is_changed = np.zeros(len(log.user)), np.zeros(len(log.user), np.bool_)
    used = wanted = 0.0
    most_jobs, is_overloaded = 0, False
    for pool in pools:
        if not (jobs := pool.jobs_in(log)).any():
            continue
        requests = None if plan.requests is None else plan.requests[jobs]
        ended, delay[jobs], is_changed[jobs] = _in_one_pool(log.part(jobs), pool, plan, requests)
        used += ended.utilisation * pool.cores
        wanted += ended.idle_while_wanted * pool.cores
        most_jobs += ended.most_jobs
        counts = log.work[jobs].sum() >= LEAST_SHARE_THAT_COUNTS * log.work.sum()
        is_overloaded |= ended.is_overloaded and bool(counts)
    taken, cores = delay + log.runtime, sum(pool.cores for pool in pools)
    whole = Replay(
        finish=log.submit + log.held + taken,
        slowdown=taken / log.runtime,
        utilisation=used / cores,
        idle_while_wanted=wanted / cores,
        over_memory=0,
        peak_memory_gb=0,
        most_jobs=most_jobs,
        on_demand_core_seconds=0,
        is_overloaded=is_overloaded,
        wait=delay,
        bounded_slowdown=bounded_slowdown(taken, log.runtime),
    )
    return whole, is_changed


def _in_one_pool(
    log: Log, pool: Pool, plan: QueuePlan, requests: Floats | None
) -> tuple[Replay, Floats, Flags]:
    cores, gpus = (math.ceil(each * (1 + plan.growth) - 1e-9) for each in (pool.cores, pool.gpus))
    # A job that is wider than its pool shows that the pool's size is wrong, and takes all of it.
    job_cores, job_gpus = np.minimum(log.cores, pool.cores), np.minimum(log.gpus, pool.gpus)
    # One that is wider than a user's limit does the same work on less.
    stretch = np.fmax(job_cores / (plan.max_cores_per_user or np.inf), 1)
    stretch = np.fmax(job_gpus / (plan.max_gpus_per_user or np.inf), stretch)
    parts = _parts(log.runtime * stretch, log.requested_time * stretch, plan.max_seconds, requests)
    rules: list[p.Policy] = [plan.policy().model_copy(update={"gpus": gpus, "max_time": None})]
    if plan.max_gpus_per_user:
        # The engine limits each user's memory, which a queue's replay has no other use for.
        rules.append(p.MemoryCap(memory_gb=plan.max_gpus_per_user))
    wait = np.zeros(len(parts.job))
    # A later part arrives when the one before it ends, which a first replay has to tell.
    for _pass in range(1 + (len(parts.job) > len(log.user))):
        arrival = (log.submit + log.held)[parts.job] + parts.before_each(parts.runtime + wait)
        order = np.argsort(arrival, kind="stable")
        job = parts.job[order]
        submitted = replace(
            log.part(job),
            submit=arrival[order],
            runtime=parts.runtime[order],
            requested_time=parts.requested[order],
            cores=np.minimum(job_cores / stretch, plan.max_cores_per_user or np.inf)[job],
            gpus=(job_gpus / stretch)[job],
            memory_gb=(job_gpus / stretch)[job] * bool(plan.max_gpus_per_user),
        )
        ended = Replayer(submitted).run(Server(cores=cores), rules)
        wait[order] = ended.wait
    delay = np.bincount(parts.job, wait + parts.runtime) - log.runtime
    return ended, np.round(delay, 6).clip(0), (stretch > 1) | (np.bincount(parts.job) > 1)


def _parts(
    runtime: Floats, requested: Floats, limit: int | None, requests: Floats | None
) -> _Parts:
    jobs = np.arange(len(runtime))
    if requests is not None:
        # A job that outruns its new request is killed, and is submitted again as it first was.
        job = jobs.repeat(1 + (requests < runtime))
        is_first = np.diff(job, prepend=-1) > 0
        has_new = is_first & ~np.isnan(requests[job])
        seconds = np.where(has_new, np.fmin(runtime, requests)[job], runtime[job])
        return _Parts(job, seconds, np.where(has_new, requests[job], requested[job]))
    if limit is None:
        return _Parts(jobs, runtime, requested)
    counts = np.ceil(runtime / limit).astype(np.intp)
    if counts.sum() > MAX_PARTS_FOR_A_JOB * len(jobs) + 10_000:
        raise InputError.because(_("the jobs would be split into too many parts"))
    job = jobs.repeat(counts)
    done = limit * (np.arange(len(job)) - np.searchsorted(job, job))
    return _Parts(
        job, np.minimum(runtime[job] - done, limit), np.minimum(requested[job] - done, limit)
    )
