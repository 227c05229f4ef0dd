"""What the running jobs of a batch queue hold, when they are planned to end, and who used what."""

from math import expm1, log

from server_sim.engine.pools import may_use
from server_sim.engine.records import BY_FAIR_SHARE, Job, Machine, User
from server_sim.engine.workers import footprint


def record_start(m: Machine, index: int) -> None:
    state, job = m.state, m.jobs[index]
    job.planned_end = uptime(m) + job.requested_time
    _count(m, job, 1.0)
    place = _place_by_planned_end(m, index)
    for at in range(state.planned_count, place, -1):
        m.by_planned_end[at] = m.by_planned_end[at - 1]
    m.by_planned_end[place] = index
    state.planned_count += 1


def record_end(m: Machine, index: int) -> None:
    _count(m, m.jobs[index], -1.0)
    for at in range(_place_by_planned_end(m, index), m.state.planned_count - 1):
        m.by_planned_end[at] = m.by_planned_end[at + 1]
    m.state.planned_count -= 1


def uptime(m: Machine) -> float:
    """The clock that a queue plans by. It stands still while the server is shut down."""
    return m.state.now - m.state.downtime


def unreserved_cores(m: Machine, job: Job) -> float:
    """The cores that the job must find outside the reservation. A queue takes one at most."""
    return 0.0 if len(m.pools) > 1 and may_use(m, 0, job.lane) else job.workers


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


def _count(m: Machine, job: Job, sign: float) -> None:
    state, user = m.state, m.users[m.lanes[job.lane].user]
    if state.queue_order == BY_FAIR_SHARE:
        usage_of(user, state.now, state.half_life)
    user.held_cores += sign * job.workers
    user.held_memory += sign * footprint(job)
    state.held_cores += sign * job.workers
    state.held_unreserved_cores += sign * unreserved_cores(m, job)
    state.held_memory += sign * footprint(job)
    state.held_gpus += sign * job.gpus


def _place_by_planned_end(m: Machine, index: int) -> int:
    """A binary search. `bisect` cannot be compiled."""
    low, high, key = 0, m.state.planned_count, (m.jobs[index].planned_end, index)
    while low < high:
        middle = (low + high) // 2
        other = m.by_planned_end[middle]
        if (m.jobs[other].planned_end, other) < key:
            low = middle + 1
        else:
            high = middle
    return low
