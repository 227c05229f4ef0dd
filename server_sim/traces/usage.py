"""Who uses what, and when."""

import math
from typing import Literal

import numpy as np
from pydantic import BaseModel

from server_sim.engine.arrays import Flags, Floats
from server_sim.traces.log import Log, in_use, summed_until

HOUR, DAY, WEEK = 3600, 86400, 7 * 86400
MAX_STEPS = 180
_STEPS = (1, 10, 60, 600, HOUR, 6 * HOUR, DAY, 2 * DAY, WEEK, 4 * WEEK, 13 * WEEK)
# 1970 began on a Thursday.
_FIRST_MONDAY = 4 * DAY


class User(BaseModel):
    """`typical_cores` is the median over the user's work, and `peak_cores` the most at once.

    That is of what was asked for, so it can exceed the server. Waits are seconds in the log.
    """

    name: str
    is_heavy: bool
    jobs: int
    core_hours: float
    share: float
    typical_cores: float
    peak_cores: float
    peak_memory_gb: float
    mean_wait: float
    gpu_hours: float = 0


class Group(BaseModel):
    """`active` is the share of time with a job, and `cores_when_active` the mean asked for then."""

    users: int
    jobs: int
    share: float
    active: float
    cores_when_active: float
    gb_per_core: float
    mean_wait: float
    wait_p95: float
    cores_over_time: list[float]


class MemoryRequests(BaseModel):
    """What jobs ask for: as a multiple of the memory that is replayed, and the largest request."""

    times_the_use: float
    largest_gb: float


class Usage(BaseModel):
    """Who uses a server and when, as if no job had waited.

    Attributes:
        origin: The first arrival on the server's wall clock, in seconds since 1970, if known.
        seconds: The time that the log covers.
        mean_cores: The cores that were asked for, on average over that time.
        widest_job: The most cores that one job had.
        step: The seconds between two values of a group's `cores_over_time`.
        heavy: The heavy users' figures, as a group.
        light: The light users' figures.
        users: The figures of single users.
        week: The mean cores asked for, by weekday and hour, if the log has dates.
        memory_requests: The memory that jobs ask for, if the log has that.
    """

    version: Literal[1] = 1
    origin: float | None
    seconds: float
    mean_cores: float
    widest_job: float
    step: float
    heavy: Group
    light: Group
    users: list[User]
    week: list[list[float]] | None
    memory_requests: MemoryRequests | None = None


def usage_of(log: Log) -> Usage:
    """Sums up who uses a server, and when.

    Args:
        log: The jobs, from `read_log`.

    Returns:
        The figures of the heavy users, the light users and single users.
    """
    step = next((each for each in _STEPS if log.span / each <= MAX_STEPS), _STEPS[-1])
    edges = np.arange(math.ceil(log.span / step) + 1, dtype=np.float64) * step
    is_heavy = log.is_heavy[log.user]
    return Usage(
        origin=log.origin,
        seconds=log.span,
        mean_cores=float(log.work[log.submit >= log.busy_from].sum()) / (log.span - log.busy_from),
        widest_job=float(log.cores.max()),
        step=step,
        heavy=_group(log, is_heavy, edges),
        light=_group(log, ~is_heavy, edges),
        users=_users(log),
        week=_week(log),
        memory_requests=_memory_requests(log),
    )


def _memory_requests(log: Log) -> MemoryRequests | None:
    if not (asking := log.requested_memory_gb > 0).any():
        return None
    asked, used = (
        float(each[asking] @ log.runtime[asking])
        for each in (log.requested_memory_gb, log.memory_gb)
    )
    return MemoryRequests(times_the_use=asked / used, largest_gb=log.requested_memory_gb.max())


def _group(log: Log, jobs: Flags, edges: Floats) -> Group:
    submit, runtime, cores = log.submit[jobs], log.runtime[jobs], log.cores[jobs]
    present, lasting = in_use(submit, runtime, np.ones(len(submit)))
    active, work = float(lasting[present > 0].sum()), float(log.work[jobs].sum())
    known = jobs & (log.memory_gb > 0)
    memory_seconds, known_work = log.memory_gb[known] @ log.runtime[known], log.work[known].sum()
    return Group(
        users=len(np.unique(log.user[jobs])),
        jobs=len(submit),
        share=work / float(log.work.sum()),
        active=min(1.0, active / log.span),
        cores_when_active=work / active if active else 0,
        gb_per_core=float(memory_seconds / known_work) if known_work else 0,
        mean_wait=float(log.wait[jobs].mean()) if work else 0,
        wait_p95=float(np.quantile(log.wait[jobs], 0.95)) if work else 0,
        cores_over_time=_rounded(np.diff(summed_until(edges, submit, runtime, cores)) / edges[1]),
    )


def _users(log: Log) -> list[User]:
    order = np.lexsort((log.cores, log.user))
    ends, total = np.bincount(log.user).cumsum(), float(log.work.sum())
    users = []
    for number, jobs in enumerate(np.split(order, ends[:-1])):
        so_far = log.work[jobs].cumsum()
        cores, memory = (
            in_use(log.submit[jobs], log.runtime[jobs], amount[jobs])[0].max()
            for amount in (log.cores, log.memory_gb)
        )
        users.append(
            User(
                name=log.names[number],
                is_heavy=bool(log.is_heavy[number]),
                jobs=len(jobs),
                core_hours=so_far[-1] / HOUR,
                share=so_far[-1] / total,
                typical_cores=log.cores[jobs[np.searchsorted(so_far, so_far[-1] / 2)]],
                peak_cores=round(cores, 3),
                peak_memory_gb=round(memory, 3),
                mean_wait=float(log.wait[jobs].mean()),
                gpu_hours=float(log.gpus[jobs] @ log.runtime[jobs]) / HOUR,
            )
        )
    return sorted(users, key=lambda user: -user.core_hours)


def _week(log: Log) -> list[list[float]] | None:
    if log.origin is None or log.span < WEEK:
        return None
    since_monday = (log.origin - _FIRST_MONDAY) % WEEK
    edges = np.arange(math.ceil((since_monday + log.span) / HOUR) + 1) * float(HOUR) - since_monday
    hour_of_week = np.arange(len(edges) - 1) % 168
    work = np.diff(summed_until(edges, log.submit, log.runtime, log.cores))
    seconds = np.bincount(hour_of_week, np.diff(edges.clip(0, log.span)))
    return list(map(_rounded, (np.bincount(hour_of_week, work) / seconds).reshape(7, 24)))


def _rounded(cores: Floats) -> list[float]:
    return [max(0.0, round(each, 2)) for each in cores.tolist()]
