"""When a job starts under a batch queue: once it can have a core for each worker, and its memory.

`start_next_jobs` is the rule. With backfilling it is EASY (Lifka, 1995): the first job in line is
promised the earliest start that the requested times allow, and a later job may go ahead of it only
if that promise still holds.
"""

from math import expm1, inf, log
from typing import NamedTuple

from server_sim.engine import heap
from server_sim.engine.lanes import drop_started_jobs, start_job
from server_sim.engine.pools import may_use
from server_sim.engine.records import (
    BY_FAIR_SHARE,
    BY_SHORTEST_REQUEST,
    NO_JOB,
    RUNNING,
    TOLERANCE,
    TOO_LONG,
    TOO_MANY_CORES,
    TOO_MANY_GPUS,
    TOO_MUCH_MEMORY,
    WAITING,
    Job,
    Machine,
    User,
)
from server_sim.engine.workers import footprint

# Two times that differ by less than this share of themselves are the same.
_SAME_TIME = 1 + 1e-12


class Amounts(NamedTuple):
    """What a job needs, or what is free. The last two are counted against one user's caps."""

    cores: float
    unreserved_cores: float
    memory: float
    gpus: float
    own_cores: float
    own_memory: float


def start_next_jobs(m: Machine, is_down: bool) -> None:
    state, started = m.state, m.state.started
    free = _release_ended_jobs(m)
    if is_down or free.cores <= 0 or state.first_waiting == state.end_waiting:
        return
    if state.queue_order == BY_FAIR_SHARE:
        _sort_by_usage(m)
    # The user of the first job in line, when that job is to start, and what it will leave spare.
    first_user, promised_at, spare = -1, inf, free
    at = state.first_waiting
    while at < state.end_waiting and free.cores > 0:
        index = m.waiting[at]
        at += 1
        job = m.jobs[index]
        need = _need(m, job, first_user)
        if not _is_within_caps(m, job):
            continue  # As in Slurm, a job that waits for its own user's jobs holds up nobody.
        if not _fits(need, free):
            if not state.backfills:
                break
            if first_user < 0:
                first_user = m.lanes[job.lane].user
                promised_at, spare = _earliest_start(m, job, free)
            continue
        if state.now + job.requested_time > promised_at * _SAME_TIME:
            if not _fits(need, spare):
                continue
            spare = _add(spare, need, -1.0)
        free = _add(free, _need(m, job, -1), -1.0)
        start_job(m, index)
        hold(m, index)
    state.visits += at - state.first_waiting
    if state.started > started:
        drop_started_jobs(m, at)


def _earliest_start(m: Machine, job: Job, free: Amounts) -> tuple[float, Amounts]:
    """When the job fits if all running jobs use their requested time, and what is then spare."""
    user_index = m.lanes[job.lane].user
    user, need, when = m.users[user_index], _need(m, job, user_index), m.state.now
    cores, memory = _room_under_caps(user)
    room = Amounts(free.cores, free.unreserved_cores, free.memory, free.gpus, cores, memory)
    for index in m.planned[: m.state.planned_count]:
        running = m.jobs[index]
        if _fits(need, room) and _planned_end(running) > when * _SAME_TIME:
            break
        when = max(when, _planned_end(running))
        room = _add(room, _need(m, running, user_index), 1.0)
    return when, _add(room, need, -1.0)


def join_queue(m: Machine, index: int) -> None:
    """A job that could not start even on an empty server is turned away, with the reason."""
    state, job = m.state, m.jobs[index]
    user = m.users[m.lanes[job.lane].user]
    need, whole = _need(m, job, -1), _whole_server(m)
    if need.cores > min(whole.cores, user.core_cap) or need.unreserved_cores > m.pools[-1]:
        job.status = TOO_MANY_CORES
    elif need.memory > min(whole.memory, user.memory_cap * (1 + TOLERANCE)):
        job.status = TOO_MUCH_MEMORY
    elif need.gpus > whole.gpus:
        job.status = TOO_MANY_GPUS
    elif job.requested_time > state.time_limit * _SAME_TIME:
        job.status = TOO_LONG
    else:
        job.status, at = WAITING, state.end_waiting
        while (
            state.queue_order == BY_SHORTEST_REQUEST
            and at > state.first_waiting
            and m.jobs[m.waiting[at - 1]].requested_time > job.requested_time
        ):
            m.waiting[at] = m.waiting[at - 1]
            at -= 1
        m.waiting[at] = index
        state.end_waiting += 1
        state.asked_by_waiting += job.workers


def run_time(job: Job) -> float:
    """The ticks that the job takes with a core for each worker."""
    return job.serial_work + (job.work - job.serial_work) / job.workers


def usage_of(user: User, now: float, half_life: float) -> float:
    """The user's core-ticks so far, each counted half as much for each half-life that has passed.

    With equal shares, Slurm's fair-share factor ranks users by this alone.
    """
    if now > user.usage_at:
        rate = log(2) / half_life
        faded = -expm1(-rate * (now - user.usage_at))
        user.usage += (user.held_cores / rate - user.usage) * faded
        user.usage_at = now
    return user.usage


def _sort_by_usage(m: Machine) -> None:
    state, is_sorted = m.state, True
    line = range(state.first_waiting, state.end_waiting)
    for at in line:
        job = m.jobs[m.waiting[at]]
        job.key = usage_of(m.users[m.lanes[job.lane].user], state.now, state.half_life)
        if at > state.first_waiting and heap.comes_before(m.jobs, m.waiting[at], m.waiting[at - 1]):
            is_sorted = False
    state.visits += state.end_waiting - state.first_waiting
    if not is_sorted:
        root = NO_JOB
        for at in line:
            root = heap.push(m.jobs, root, m.waiting[at])
        for at in line:
            m.waiting[at], root = root, heap.pop(m.jobs, root)


def hold(m: Machine, index: int) -> None:
    """Counts a job that has started against its user, and puts it among the `planned`."""
    state, job = m.state, m.jobs[index]
    _charge(m, job, 1.0)
    at = state.planned_count
    while at > 0 and _planned_end(m.jobs[m.planned[at - 1]]) > _planned_end(job):
        m.planned[at] = m.planned[at - 1]
        at -= 1
    m.planned[at] = index
    state.planned_count += 1


def _release_ended_jobs(m: Machine) -> Amounts:
    """Returns what the jobs that still run leave free."""
    state, free, kept = m.state, _whole_server(m), 0
    for at in range(state.planned_count):
        job = m.jobs[m.planned[at]]
        if job.status == RUNNING:
            free = _add(free, _need(m, job, -1), -1.0)
            m.planned[kept] = m.planned[at]
            kept += 1
        else:
            _charge(m, job, -1.0)
    state.visits += state.planned_count
    state.planned_count = kept
    return free


def _charge(m: Machine, job: Job, sign: float) -> None:
    user = m.users[m.lanes[job.lane].user]
    if m.state.queue_order == BY_FAIR_SHARE:
        usage_of(user, m.state.now, m.state.half_life)
    user.held_cores += sign * job.workers
    user.held_memory += sign * footprint(job)


def _planned_end(job: Job) -> float:
    return job.started_at + job.requested_time


def _whole_server(m: Machine) -> Amounts:
    state = m.state
    return Amounts(state.cores, m.pools[-1], state.memory * (1 + TOLERANCE), state.gpus, inf, inf)


def _room_under_caps(user: User) -> tuple[float, float]:
    """A queue gives each worker a core, so a cap on workers is a cap on cores."""
    cores = min(user.core_cap, user.worker_cap) - user.held_cores
    return cores, user.memory_cap * (1 + TOLERANCE) - user.held_memory


def _is_within_caps(m: Machine, job: Job) -> bool:
    cores, memory = _room_under_caps(m.users[m.lanes[job.lane].user])
    return job.workers <= cores and footprint(job) <= memory


def _need(m: Machine, job: Job, user: int) -> Amounts:
    """The job counts against the caps of this `user` only if it is theirs."""
    cores, memory = job.workers, footprint(job)
    own = 1.0 if m.lanes[job.lane].user == user else 0.0
    # A queue takes one reservation at most.
    unreserved = 0.0 if len(m.pools) > 1 and may_use(m, 0, job.lane) else cores
    return Amounts(cores, unreserved, memory, job.gpus, own * cores, own * memory)


def _fits(need: Amounts, room: Amounts) -> bool:
    return (
        need.cores <= room.cores
        and need.unreserved_cores <= room.unreserved_cores
        and need.memory <= room.memory
        and need.gpus <= room.gpus
        and need.own_cores <= room.own_cores
        and need.own_memory <= room.own_memory
    )


def _add(room: Amounts, more: Amounts, sign: float) -> Amounts:
    return Amounts(
        room.cores + sign * more.cores,
        room.unreserved_cores + sign * more.unreserved_cores,
        room.memory + sign * more.memory,
        room.gpus + sign * more.gpus,
        room.own_cores + sign * more.own_cores,
        room.own_memory + sign * more.own_memory,
    )
