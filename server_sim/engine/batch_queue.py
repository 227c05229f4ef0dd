"""When a job starts in a batch queue: once it can have a core for each worker, and its memory."""

from math import inf
from typing import NamedTuple

from server_sim.engine import heap
from server_sim.engine.holdings import unreserved_cores, uptime, usage_of
from server_sim.engine.lanes import drop_started_jobs, start_job
from server_sim.engine.records import (
    BY_FAIR_SHARE,
    BY_SHORTEST_REQUEST,
    NO_JOB,
    TOLERANCE,
    TOO_LONG,
    TOO_MANY_CORES,
    TOO_MANY_GPUS,
    TOO_MUCH_MEMORY,
    WAITING,
    Job,
    Machine,
)
from server_sim.engine.workers import footprint

# A replay's jobs can have fractional workers, whose sums are not exact.
_CORES_TOLERANCE = 1e-6
# A look at a job in line takes about this share of the time that a look at a lane does.
_VISIT = 0.1


class Amounts(NamedTuple):
    """What a job needs, or what is free."""

    cores: float
    unreserved_cores: float
    memory: float
    gpus: float


def start_next_jobs(m: Machine) -> None:
    """Starts jobs from the front of the line for as long as they fit, and then backfills.

    Backfilling is EASY. The first job that does not fit is promised the earliest start that the
    requested times allow, which the literature calls the shadow time. A later job may go ahead only
    if it ends by then, or takes only what the first will leave spare: the extra nodes.
    """
    state, started, free = m.state, m.state.started, _free(m)
    if state.first_waiting == state.end_waiting or free.cores < state.narrowest_waiting:
        return
    _sort_line(m)
    first, promised_at, spare = NO_JOB, inf, free
    at = state.first_waiting
    while at < state.end_waiting and free.cores >= state.narrowest_waiting:
        index = m.waiting[at]
        job, at = m.jobs[index], at + 1
        need = _need(m, job)
        if not _is_within_caps(m, job, first):
            continue  # As in Slurm, a job that waits for its own user's jobs holds up nobody.
        if not _fits(need, free):
            if not state.backfills:
                break
            if first == NO_JOB:
                first = index
                promised_at, spare = _earliest_start(m, need, free)
            continue
        if _is_later(uptime(m) + job.requested_time, promised_at):
            if not _fits(need, spare):
                continue
            spare = _minus(spare, need)
        start_job(m, index)
        free = _free(m)
    state.visits += _VISIT * (at - state.first_waiting)
    if state.started > started:
        drop_started_jobs(m, at)


def _earliest_start(m: Machine, need: Amounts, free: Amounts) -> tuple[float, Amounts]:
    """When there is room if all running jobs use their requested time, and what is then spare."""
    when = uptime(m)
    for index in m.by_planned_end[: m.state.planned_count]:
        running = m.jobs[index]
        if _fits(need, free) and _is_later(running.planned_end, when):
            break
        when, free = max(when, running.planned_end), _plus(free, _need(m, running))
        m.state.visits += _VISIT
    return when, _minus(free, need)


def join_queue(m: Machine, index: int) -> None:
    """A job that could not start even on an empty server is turned away, with the reason."""
    state, job = m.state, m.jobs[index]
    user, need = m.users[m.lanes[job.lane].user], _need(m, job)
    if need.cores > min(state.cores, user.core_cap) or need.unreserved_cores > m.pools[-1]:
        job.status = TOO_MANY_CORES
    elif need.memory > min(state.memory, user.memory_cap) * (1 + TOLERANCE):
        job.status = TOO_MUCH_MEMORY
    elif need.gpus > state.gpus:
        job.status = TOO_MANY_GPUS
    elif _is_later(job.requested_time, state.time_limit):
        job.status = TOO_LONG
    else:
        is_alone = state.first_waiting == state.end_waiting
        state.narrowest_waiting = min(inf if is_alone else state.narrowest_waiting, job.workers)
        job.status, job.key = WAITING, job.requested_time
        m.waiting[state.end_waiting] = index
        state.end_waiting += 1
        state.asked_by_waiting += job.workers


def run_time(job: Job) -> float:
    """The ticks that the job takes with a core for each worker."""
    return job.serial_work + (job.work - job.serial_work) / job.workers


def _sort_line(m: Machine) -> None:
    """By each job's `key`, which is its requested time or else its user's usage."""
    state = m.state
    if state.queue_order == BY_FAIR_SHARE:
        for index in m.waiting[state.first_waiting : state.end_waiting]:
            user = m.users[m.lanes[m.jobs[index].lane].user]
            m.jobs[index].key = usage_of(user, state.now, state.half_life)
        _sort_from(m, state.first_waiting)
    elif state.queue_order == BY_SHORTEST_REQUEST:
        _sort_from(m, max(state.first_waiting, state.sorted_until))
    state.sorted_until = state.end_waiting


def _sort_from(m: Machine, unsorted: int) -> None:
    """An insertion sort, since the line is nearly in order. If not, a heap sort takes over."""
    first, end, line, moves = m.state.first_waiting, m.state.end_waiting, m.waiting, 0
    for at in range(unsorted, end):
        job, place = line[at], at
        while place > first and heap.comes_before(m.jobs, job, line[place - 1]):
            line[place] = line[place - 1]
            place -= 1
        line[place] = job
        moves += at - place
        if moves > 8 * (end - first):
            heap.sort(m.jobs, line, first, end)
            moves *= 4
            break
    m.state.visits += _VISIT * (2 * (end - unsorted) + moves)


def _is_within_caps(m: Machine, job: Job, first: int) -> bool:
    """If the `first` in line has the same user, the caps must have room for both jobs."""
    owner, cores, memory = m.lanes[job.lane].user, job.workers, footprint(job)
    if first != NO_JOB and m.lanes[m.jobs[first].lane].user == owner:
        cores, memory = cores + m.jobs[first].workers, memory + footprint(m.jobs[first])
    user = m.users[owner]
    # A queue gives each worker a core, so a cap on workers is a cap on cores.
    core_cap = min(user.core_cap, user.worker_cap) + _CORES_TOLERANCE
    memory_cap = user.memory_cap * (1 + TOLERANCE)
    return user.held_cores + cores <= core_cap and user.held_memory + memory <= memory_cap


def _is_later(one: float, other: float) -> bool:
    return one > other * (1 + 1e-13)


def _free(m: Machine) -> Amounts:
    state = m.state
    return Amounts(
        state.cores + _CORES_TOLERANCE - state.held_cores,
        m.pools[-1] + _CORES_TOLERANCE - state.held_unreserved_cores,
        state.memory * (1 + TOLERANCE) - state.held_memory,
        state.gpus - state.held_gpus,
    )


def _need(m: Machine, job: Job) -> Amounts:
    return Amounts(job.workers, unreserved_cores(m, job), footprint(job), job.gpus)


def _fits(need: Amounts, free: Amounts) -> bool:
    return (
        need.cores <= free.cores
        and need.unreserved_cores <= free.unreserved_cores
        and need.memory <= free.memory
        and need.gpus <= free.gpus
    )


def _plus(one: Amounts, other: Amounts) -> Amounts:
    return Amounts(one[0] + other[0], one[1] + other[1], one[2] + other[2], one[3] + other[3])


def _minus(one: Amounts, other: Amounts) -> Amounts:
    return Amounts(one[0] - other[0], one[1] - other[1], one[2] - other[2], one[3] - other[3])
