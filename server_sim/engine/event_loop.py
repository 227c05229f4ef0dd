"""The event loop. Between two events every share is constant, so it jumps from one to the next."""

from math import inf
from typing import NamedTuple

from server_sim.engine import batch_queue, memory, recording
from server_sim.engine.admission import start_those_that_fit
from server_sim.engine.changing_caps import apply_changing_caps
from server_sim.engine.lanes import AS_GOOD_AS_DONE, end_job, pass_milestone
from server_sim.engine.pools import divide_cores
from server_sim.engine.records import CLASSIC, KILLED, TOLERANCE, WAITING, Lane, Machine
from server_sim.engine.workers import count_workers, workers_when_alone


class Load(NamedTuple):
    """Sums over the running lanes, and the effort until the first of them reaches a milestone."""

    given_cores: float
    wanted_cores: float
    memory: float
    memory_growth: float
    effort: float


def step(m: Machine) -> bool:
    """Advances to the next event. Returns False once time is up or nothing more can happen.

    Effort is the ticks that some work takes at full speed. Swapping makes the real ticks more.
    """
    state = m.state
    if state.now >= state.horizon:
        return False
    is_down, outage_changes_at = _outage(m)
    start_jobs(m, is_down)
    count_workers(m)
    caps_change_at = apply_changing_caps(m)
    give_cores(m, is_down)

    load = _measure(m)
    used, growth = load.memory, load.memory_growth
    if memory.must_kill(state, used, growth):
        _kill_largest(m)
        return True
    speed, decay = memory.pace(state, used, growth)
    effort = min(load.effort, memory.effort_until_pace_changes(state, used, growth))
    ticks, until = _next_event(
        m, memory.ticks_for(effort, speed, decay), caps_change_at, outage_changes_at
    )
    if until == inf:
        _show_stuck_jobs(m, load)
        return False

    effort = memory.effort_in(ticks, speed, decay)
    recording.count_cores(m, load.given_cores, load.wanted_cores, ticks, effort)
    start, state.now = state.now, until
    state.downtime += ticks if is_down else 0.0
    mean_speed = effort / ticks if ticks > 0 else speed
    used = _work(m, effort, mean_speed)
    recording.count_memory(m, used, ticks)
    if len(m.chart) > 0:
        recording.add_row(m, start, until, load.given_cores * (1 - mean_speed), used)
    return True


def run(m: Machine, most_visits: float) -> bool:
    """Returns whether there is more to do: it pauses after `most_visits`, or at a full chart."""
    if not m.state.is_prepared:
        prepare(m)
    while m.state.visits < most_visits and not recording.chart_is_full(m):
        m.state.visits += m.state.running_count + 1
        if not step(m):
            return False
    return True


def prepare(m: Machine) -> None:
    """Works out what follows from each job and its user's caps, and holds for the whole run."""
    for index in range(len(m.jobs)):
        job = m.jobs[index]
        lane = m.lanes[job.lane]
        job.most_workers = workers_when_alone(job, m.users[lane.user])
        # Starting each extra worker is serial work.
        overhead = job.overhead * (job.most_workers - 1)
        job.work += overhead
        job.serial_work += overhead
        # A step too short for a float to hold would never end.
        if job.serial_work < 1e-12 * job.work:
            job.serial_work = 0.0
        if m.state.has_queue:
            job.workers = job.most_workers
            job.requested_time = max(job.requested_time, batch_queue.run_time(job))
        if len(m.chart) > 0:
            m.bands[lane.band].work_left += job.work
    m.state.is_prepared = True


def start_jobs(m: Machine, is_down: bool) -> None:
    """The jobs that have arrived join the line, and those that may start do so."""
    state = m.state
    while state.arrived < len(m.jobs) and m.jobs[state.arrived].arrival <= state.now:
        if state.has_queue:
            batch_queue.join_queue(m, state.arrived)
        else:
            m.jobs[state.arrived].status = WAITING
            m.waiting[state.end_waiting] = state.arrived
            state.end_waiting += 1
            state.asked_by_waiting += m.jobs[state.arrived].workers
        state.arrived += 1
    if not state.has_queue:
        start_those_that_fit(m)
    elif not is_down:
        batch_queue.start_next_jobs(m)


def give_cores(m: Machine, is_down: bool) -> None:
    """A batch queue has made sure of a core for each worker, so it needs no scheduler."""
    if is_down or m.state.has_queue:
        for index in m.running[: m.state.running_count]:
            m.lanes[index].cores = 0.0 if is_down else m.lanes[index].busy
    else:
        divide_cores(m)


def _outage(m: Machine) -> tuple[bool, float]:
    """Whether the server is shut down now, and when that next changes."""
    state = m.state
    while state.next_outage < len(m.outages) and m.outages[state.next_outage] <= state.now:
        state.next_outage += 1
    changes_at = m.outages[state.next_outage] if state.next_outage < len(m.outages) else inf
    return state.next_outage % 2 == 1, changes_at


def _memory_of(lane: Lane) -> float:
    return lane.workers * lane.worker_memory + lane.done * lane.memory_per_work


def _measure(m: Machine) -> Load:
    given = wanted = used = growth = 0.0
    effort = inf
    for index in m.running[: m.state.running_count]:
        lane = m.lanes[index]
        given += lane.cores
        wanted += 1.0 if lane.is_serial else lane.asked
        used += _memory_of(lane)
        growth += lane.cores * lane.memory_per_work
        # This order keeps the rate exact when each worker has a core, as in a batch queue.
        lane.rate = lane.cores * lane.unit / lane.asked
        if lane.rate > 0:
            effort = min(effort, (lane.milestone - lane.done) / lane.rate)
    return Load(given, wanted, used, growth, effort)


def _next_event(
    m: Machine, ticks: float, caps_change_at: float, outage_changes_at: float
) -> tuple[float, float]:
    """The length and the end of this step, given the `ticks` until work causes an event."""
    state = m.state
    scheduled = state.horizon
    if state.arrived < len(m.jobs):
        scheduled = min(scheduled, m.jobs[state.arrived].arrival)
    if state.running_count > 0:
        scheduled = min(scheduled, caps_change_at, outage_changes_at)
    elif state.has_queue and state.first_waiting < state.end_waiting:
        scheduled = min(scheduled, outage_changes_at)
    if state.scheduler == CLASSIC and ticks < inf:
        # The tick in which something happens is a step of its own.
        ticks = max(1.0, round_up(ticks - TOLERANCE) - 1)
    if scheduled - state.now <= ticks:
        return scheduled - state.now, scheduled
    return ticks, state.now + ticks


def round_up(ticks: float) -> float:
    """`math.ceil` gives an integer, which is too small for this when it is compiled."""
    return -(-ticks // 1)


def _work(m: Machine, effort: float, speed: float) -> float:
    """Moves each lane on, ends the jobs that are done, and returns the memory then in use."""
    state, used, kept = m.state, 0.0, 0
    for at in range(state.running_count):
        index = m.running[at]
        lane = m.lanes[index]
        done, before = lane.done, _memory_of(lane)
        lane.done += lane.rate * effort
        is_at_milestone = lane.done >= lane.milestone * AS_GOOD_AS_DONE
        if is_at_milestone:
            lane.done = min(max(lane.done, lane.milestone), m.jobs[lane.next_to_end].key)
        after = _memory_of(lane)
        if is_at_milestone:
            pass_milestone(m, lane)
            # The classic scheduler reads memory after a tick, when a finished job has none.
            if state.scheduler == CLASSIC and lane.asked == 0:
                after = 0.0
        used += after
        if len(m.chart) > 0:
            recording.add_to_band(m, lane, speed, lane.done - done, before, after)
        if lane.asked > 0:
            m.running[kept] = index
            kept += 1
    state.running_count = kept
    return used


def _kill_largest(m: Machine) -> None:
    """Of equally large jobs, the one that started last dies. It loses its work."""
    state, largest, place = m.state, m.lanes[m.running[0]], 0
    for at in range(state.running_count):
        lane = m.lanes[m.running[at]]
        if (_memory_of(lane), lane.start_number) > (_memory_of(largest), largest.start_number):
            largest, place = lane, at
    if len(m.chart) > 0:
        m.bands[largest.band].work_left += largest.done
    largest.done = 0.0
    end_job(m, largest, KILLED)
    state.running_count -= 1
    for at in range(place, state.running_count):
        m.running[at] = m.running[at + 1]


def _show_stuck_jobs(m: Machine, load: Load) -> None:
    """The jobs that are left stay as they are for ever, and the chart shows a stretch of that."""
    state = m.state
    if state.running_count == 0 or len(m.chart) == 0:
        return
    ticks = max(state.now, state.period) / 4
    ticks = round_up(ticks) if state.scheduler == CLASSIC else ticks
    for index in m.running[: state.running_count]:
        held = _memory_of(m.lanes[index])
        recording.add_to_band(m, m.lanes[index], 0.0, 0.0, held, held)
    recording.count_memory(m, load.memory, ticks)
    recording.add_row(m, state.now, state.now + ticks, load.given_cores, load.memory)
