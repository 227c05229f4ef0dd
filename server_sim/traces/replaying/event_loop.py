"""The engine's event loop, compiled, for jobs that have no serial part and no product.

The engine takes a tenth of a millisecond an event, and a log has millions. Tests hold the two to
the same finishing times under every policy. It is one file because numba's cache watches only the
file that a function is in.

A lane is jobs whose workers all run equally fast: those of one user at one nice. Each lane has a
clock that counts the work done by one worker, so an event costs the lanes and not the jobs.
"""

from math import inf
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from server_sim.engine.arrays import Flags, Floats, Indices
from server_sim.jit import compiled

# Records of one of the types below, and one such record.
Records: TypeAlias = Any
Record: TypeAlias = Any


def _record(floats: str, integers: str) -> np.dtype[np.void]:
    return np.dtype([*((n, "f8") for n in floats.split()), *((n, "i8") for n in integers.split())])


# A job is `due` at a reading of its lane's clock. A lane's jobs are a heap, earliest first.
JOB = _record("submit work workers worker_memory due", "lane left right")
LANE = _record("weight clock asked memory", "user heap")
USER = _record(
    "worker_cap core_cap memory_cap cap_after_overload normal_limit "
    "memory_of_first_workers last_offence offence_before since present_until",
    "tier is_over",
)
# A lane that has jobs, and a user who has some, whose lanes are `live[start:end]`.
_LIVE = _record("workers cores", "lane")
_PRESENT = _record("workers room", "user start end")
# Of the `waiting` jobs, the first `refused` are known not to fit.
_STATE = _record(
    "now asked_by_waiting asked memory done idle_while_wanted over_memory peak_memory steps",
    "arrived waiting refused running most_running live present",
)


class ServerSettings(NamedTuple):
    """What holds for all users."""

    cores: float
    memory_gb: float
    is_per_user: bool
    has_overload_penalty: bool
    period: float
    patience: float
    lifted_after: float


def run(
    jobs: Records,
    lanes: Records,
    users: Records,
    rules: ServerSettings,
    pools: tuple[Floats, Flags],
    tiers: Floats,
    times: Floats,
    most_steps: float,
) -> tuple[Floats, Floats, Record]:
    """When each job ends, the work done by each of `times`, and the last state.

    Jobs are in order of arrival, and lanes in order of their users. Under a memory cap each job
    must have a lane of its own. `pools` are the cores of each reservation and then the rest, and
    who may use them. `tiers` are shares of the normal limit, from 1 down. It stops after
    `most_steps`, where each lane at each event is one.
    """
    lanes["heap"] = jobs["left"] = jobs["right"] = -1
    users["last_offence"] = users["offence_before"] = -inf
    finish, done_by, state = np.full(len(jobs), inf), np.full(len(times), inf), np.zeros(1, _STATE)
    places = np.zeros(len(lanes), _LIVE), np.zeros(len(lanes), _PRESENT)
    scratch = np.zeros(len(jobs), np.intp), np.zeros((6, len(lanes)))
    given = (jobs, lanes, users, rules, *pools, tiers, times, most_steps)
    _run(*given, state, *places, *scratch, finish, done_by)
    return finish, np.minimum(done_by, state[0]["done"]), state[0]


@compiled
def _run(
    jobs: Records,
    lanes: Records,
    users: Records,
    rules: ServerSettings,
    pools: Floats,
    is_entitled: Flags,
    tiers: Floats,
    times: Floats,
    most_steps: float,
    states: Records,
    live: Records,
    present: Records,
    waiting: Indices,
    scratch: Floats,
    finish: Floats,
    done_by: Floats,
) -> None:
    state, timed = states[0], 0
    while state.steps <= most_steps:
        _admit(state, jobs, lanes, users, live, waiting)
        _count_workers(state, jobs, lanes, users, live, present)
        until = _penalise(state, users, present, rules, tiers)
        if state.arrived < len(jobs):
            until = min(until, jobs[state.arrived].submit)
        for pool in range(len(pools)):
            _divide(state, pools[pool], is_entitled[pool], rules, lanes, live, present, scratch)

        seconds, first_done, given = until - state.now, -1, 0.0
        for at in range(state.live):
            lane = lanes[live[at].lane]
            given += live[at].cores
            takes = (jobs[lane.heap].due - lane.clock) * lane.asked / live[at].cores
            if takes < seconds:
                seconds, until, first_done = takes, state.now + takes, at
        if until == inf:
            return
        while timed < len(times) and times[timed] <= until:
            done_by[timed] = state.done + given * (times[timed] - state.now)
            timed += 1
        state.done += given * seconds
        state.idle_while_wanted += max(0.0, min(rules.cores, state.asked) - given) * seconds
        if seconds > 0:
            state.over_memory += seconds * (state.memory > rules.memory_gb * (1 + 1e-9))
            state.peak_memory = max(state.peak_memory, state.memory)
        state.now = until
        _work(state, seconds, first_done, jobs, lanes, users, live, finish)


@compiled
def _admit(
    state: Record, jobs: Records, lanes: Records, users: Records, live: Records, waiting: Indices
) -> None:
    """Starts the jobs that have arrived, if one worker of each fits under its user's memory cap."""
    while state.arrived < len(jobs) and jobs[state.arrived].submit <= state.now:
        waiting[state.waiting] = state.arrived
        state.asked_by_waiting += jobs[state.arrived].workers
        state.waiting += 1
        state.arrived += 1
    state.steps += state.waiting - state.refused + state.live + 1
    for at in range(state.refused, state.waiting):
        job = jobs[waiting[at]]
        lane = lanes[job.lane]
        user = users[lane.user]
        if user.memory_of_first_workers + job.worker_memory > user.memory_cap * (1 + 1e-9):
            waiting[state.refused] = waiting[at]
            state.refused += 1
            continue
        if lane.heap < 0:
            place = state.live
            while place > 0 and live[place - 1].lane > job.lane:
                live[place].lane = live[place - 1].lane
                place -= 1
            live[place].lane = job.lane
            state.live += 1
            lane.clock = lane.asked = lane.memory = 0.0
        job.due = lane.clock + job.work / job.workers
        lane.heap = _merge(jobs, lane.heap, waiting[at])
        lane.asked += job.workers
        lane.memory += job.workers * job.worker_memory
        user.memory_of_first_workers += job.worker_memory
        state.asked_by_waiting -= job.workers
        state.running += 1
    state.waiting = state.refused
    state.most_running = max(state.most_running, state.running)


@compiled
def _count_workers(
    state: Record, jobs: Records, lanes: Records, users: Records, live: Records, present: Records
) -> None:
    """A user's caps are shared among that user's lanes by what each asked for."""
    state.asked = state.asked_by_waiting if state.waiting else 0.0
    state.memory, state.present, end = 0.0, 0, 0
    while end < state.live:
        own, asked = present[state.present], 0.0
        own.user, own.start = lanes[live[end].lane].user, end
        while end < state.live and lanes[live[end].lane].user == own.user:
            asked += lanes[live[end].lane].asked
            end += 1
        user = users[own.user]
        own.end, own.workers, own.room = end, 0.0, user.core_cap
        for at in range(own.start, end):
            live[at].workers = lanes[live[at].lane].asked * min(1.0, user.worker_cap / asked)
            live[at].cores = 0.0
        if user.memory_cap < inf:
            _fit_in_memory(user, own, jobs, lanes, live)
        for at in range(own.start, end):
            lane = lanes[live[at].lane]
            own.workers += live[at].workers
            state.memory += lane.memory * live[at].workers / lane.asked
        state.asked += asked
        state.present += 1


@compiled
def _fit_in_memory(user: Record, own: Record, jobs: Records, lanes: Records, live: Records) -> None:
    """Cuts one user's workers to fit. Each job keeps its first."""
    held, can_free, room = 0.0, 0.0, user.memory_cap * (1 + 1e-9)
    for at in range(own.start, own.end):
        job, lane = jobs[lanes[live[at].lane].heap], live[at]
        if min(job.workers, user.worker_cap) * job.worker_memory > room:
            lane.workers = min(lane.workers, max(1.0, np.floor(room / job.worker_memory)))
        held += lane.workers * job.worker_memory
        can_free += max(lane.workers - 1, 0.0) * job.worker_memory
    excess = held - user.memory_cap
    for at in range(own.start, own.end):
        if excess > 0 and jobs[lanes[live[at].lane].heap].worker_memory > 0:
            live[at].workers -= max(live[at].workers - 1, 0.0) * excess / max(can_free, excess)


@compiled
def _penalise(
    state: Record, users: Records, present: Records, rules: ServerSettings, tiers: Floats
) -> float:
    """Lowers the `room` of users under a penalty, and returns until when that holds."""
    until, workers, enough = inf, 0.0, rules.cores * (1 + 1e-9)
    for at in range(state.present):
        own, user = present[at], users[present[at].user]
        workers += own.workers
        if user.normal_limit < inf:
            if user.present_until < state.now:
                _turn(user, 0, user.present_until, rules, len(tiers) - 1)
            is_over = 1 if own.workers > user.normal_limit + 1e-9 else 0
            _turn(user, is_over, state.now, rules, len(tiers) - 1)
            tier, changes_at = _tier(user, state.now, rules, len(tiers) - 1)
            own.room, until = min(own.room, user.normal_limit * tiers[tier]), min(until, changes_at)
    if not (rules.has_overload_penalty and state.present):
        return until
    period = state.now // rules.period
    for at in range(state.present):
        own, user = present[at], users[present[at].user]
        if workers > enough and own.workers > enough / state.present and user.last_offence < period:
            user.offence_before, user.last_offence = user.last_offence, period
        if user.last_offence == period - 1 or user.offence_before == period - 1:
            own.room = min(own.room, user.cap_after_overload)
    return min(until, float((period + 1) * rules.period))


@compiled
def _turn(user: Record, is_over: int, now: float, rules: ServerSettings, lowest: int) -> None:
    """A user's tier is kept as of its last change of ways, from which the present one follows."""
    if is_over != user.is_over:
        user.tier = _tier(user, now, rules, lowest)[0]
        user.since, user.is_over = now, is_over


@compiled
def _tier(user: Record, now: float, rules: ServerSettings, lowest: int) -> tuple[int, float]:
    """A user's tier under the escalating penalty, and when it next changes."""
    if not user.is_over:
        lifted_at = user.since + rules.lifted_after
        return (user.tier, lifted_at) if user.tier and now < lifted_at else (0, inf)
    steps = 0
    while steps < lowest and now >= user.since + (steps + 1) * rules.patience:
        steps += 1
    tier = min(user.tier + steps, lowest)
    return tier, user.since + (steps + 1) * rules.patience if tier < lowest else inf


@compiled
def _divide(
    state: Record,
    cores: float,
    is_entitled: Flags,
    rules: ServerSettings,
    lanes: Records,
    live: Records,
    present: Records,
    scratch: Floats,
) -> None:
    """One pool's cores, among the workers that earlier pools left unserved."""
    wanted, pull, part = scratch[0], scratch[1], scratch[2]
    most, ones, shares = scratch[3], scratch[4], scratch[5]
    for place in range(state.present):
        own, total = present[place], 0.0
        for at in range(own.start, own.end):
            unserved = live[at].workers - live[at].cores
            wanted[at] = unserved if is_entitled[own.user] and unserved > 1e-12 else 0.0
            pull[at] = wanted[at] * lanes[live[at].lane].weight
            total += wanted[at]
            if not rules.is_per_user:
                most[at] = wanted[at]
        if rules.is_per_user:
            most[place], ones[place] = min(total, own.room), 1.0
        elif total > own.room:
            _fill(own.room, wanted, pull, most, own.start, own.end)
    if rules.is_per_user:
        _fill(cores, most, ones, shares, np.intp(0), state.present)
    else:
        _fill(cores, most, pull, part, np.intp(0), state.live)
    for place in range(state.present):
        own = present[place]
        if rules.is_per_user:
            _fill(shares[place], wanted, pull, part, own.start, own.end)
        for at in range(own.start, own.end):
            live[at].cores += part[at]
            own.room = max(0.0, own.room - part[at])


@compiled
def _fill(cores: float, most: Floats, pull: Floats, got: Floats, start: Any, end: Any) -> None:
    """Weighted max-min: by `pull`, until each has its `most`."""
    level, full_before = 0.0, -1
    while True:
        spare, pulling, full = cores, 0.0, 0
        for at in range(start, end):
            if most[at] <= level * pull[at]:
                spare -= most[at]
                full += 1
            else:
                pulling += pull[at]
        if full == full_before or pulling == 0:
            break
        level, full_before = max(level, spare / pulling), full
    for at in range(start, end):
        got[at] = min(most[at], level * pull[at])


@compiled
def _work(
    state: Record,
    seconds: float,
    first_done: int,
    jobs: Records,
    lanes: Records,
    users: Records,
    live: Records,
    finish: Floats,
) -> None:
    """Moves each lane's clock on, and ends the jobs that are due."""
    before, state.live = state.live, 0
    for at in range(before):
        lane = lanes[live[at].lane]
        user = users[lane.user]
        user.present_until = state.now
        lane.clock += live[at].cores / lane.asked * seconds
        if at == first_done:
            # Rounding must not leave a sliver of work for another event.
            lane.clock = jobs[lane.heap].due
        while lane.heap >= 0 and jobs[lane.heap].due <= lane.clock * (1 + 1e-13):
            job = jobs[lane.heap]
            finish[lane.heap] = state.now
            lane.heap = _merge(jobs, job.left, job.right)
            lane.asked -= job.workers
            lane.memory -= job.workers * job.worker_memory
            user.memory_of_first_workers -= job.worker_memory
            state.running -= 1
            state.refused = 0
        if lane.heap >= 0:
            live[state.live].lane = live[at].lane
            state.live += 1


@compiled
def _merge(jobs: Records, one: int, other: int) -> int:
    """Two skew heaps. -1 is the empty one."""
    if one < 0 or other < 0:
        return max(one, other)
    if jobs[other].due < jobs[one].due:
        one, other = other, one
    root = one
    while other >= 0:
        child, jobs[one].right = jobs[one].right, jobs[one].left
        if child < 0 or jobs[other].due < jobs[child].due:
            child, other = other, child
        jobs[one].left = child
        one = child
    return root
