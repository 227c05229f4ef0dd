"""Putting a job into its lane when it starts, and taking it out when it ends."""

from server_sim.engine import heap, holdings
from server_sim.engine.changing_caps import wake_changing_caps
from server_sim.engine.pools import may_use
from server_sim.engine.records import FINISHED, NO_JOB, RUNNING, WAITING, Lane, Machine

# Rounding must not leave a sliver of work for another event.
AS_GOOD_AS_DONE = 1 - 1e-12


def start_job(m: Machine, index: int) -> None:
    state, job = m.state, m.jobs[index]
    lane = m.lanes[job.lane]
    if lane.asked == 0:
        _open(m, job.lane)
        lane.unit, lane.memory_per_work = job.workers, job.product_memory / job.work
        lane.is_serial, lane.milestone = job.serial_work > 0, job.serial_work
    job.status, job.started_at = RUNNING, state.now
    job.key = lane.done + (
        job.work if job.workers == lane.unit else job.work * lane.unit / job.workers
    )
    lane.next_to_end = heap.push(m.jobs, lane.next_to_end, index)
    lane.asked += job.workers
    # The lane keeps the mean memory of its workers.
    lane.worker_memory += (job.worker_memory - lane.worker_memory) * (job.workers / lane.asked)
    if not lane.is_serial:
        lane.milestone = m.jobs[lane.next_to_end].key
    m.users[lane.user].has_changed = True
    if state.has_queue:
        holdings.record_start(m, index)
    state.asked_by_waiting -= job.workers
    state.started += 1
    state.most_jobs = max(state.most_jobs, state.started - state.ended)


def _open(m: Machine, index: int) -> None:
    state, lane = m.state, m.lanes[index]
    user = m.users[lane.user]
    _insert(m.running, state.running_count, index)
    state.running_count += 1
    user.lane_count += 1
    if not user.is_present:
        _insert(m.present, state.present_count, lane.user)
        state.present_count += 1
        user.is_present = True
        wake_changing_caps(m, user)
    for pool in range(len(m.pools) - 1):
        user.has_reservation |= may_use(m, pool, index)
    lane.done, lane.worker_memory = 0.0, 0.0
    lane.next_to_end, lane.start_number = NO_JOB, state.started


def _insert(rising: list[int], count: int, value: int) -> None:
    at = count
    while at > 0 and rising[at - 1] > value:
        rising[at] = rising[at - 1]
        at -= 1
    rising[at] = value


def pass_milestone(m: Machine, lane: Lane) -> None:
    """The lane's serial part is done, or its next job is. Jobs that end with it end too."""
    lane.is_serial = False
    m.users[lane.user].has_changed = True
    while lane.asked > 0:
        lane.milestone = m.jobs[lane.next_to_end].key
        if lane.done < lane.milestone * AS_GOOD_AS_DONE:
            break
        end_job(m, lane, FINISHED)


def end_job(m: Machine, lane: Lane, status: int) -> None:
    """Ends the lane's next job. The caller takes a lane that is then empty out of `running`."""
    state, job, user = m.state, m.jobs[lane.next_to_end], m.users[lane.user]
    job.status, job.finished_at = status, state.now
    if state.has_queue:
        holdings.record_end(m, lane.next_to_end)
    lane.next_to_end = heap.pop(m.jobs, lane.next_to_end)
    if lane.next_to_end == NO_JOB:
        lane.asked = 0.0
        user.lane_count -= 1
    else:
        lane.asked -= job.workers
        lane.worker_memory += (lane.worker_memory - job.worker_memory) * (job.workers / lane.asked)
    user.has_changed = True
    state.ended += 1
    state.first_untried = state.first_waiting


def drop_started_jobs(m: Machine, end: int) -> None:
    """Takes the jobs that have started out of `waiting`. They are all before the place `end`."""
    state, first = m.state, end
    for at in range(end - 1, state.first_waiting - 1, -1):
        if m.jobs[m.waiting[at]].status == WAITING:
            first -= 1
            m.waiting[first] = m.waiting[at]
    state.first_waiting = first
    if first == state.end_waiting:
        state.asked_by_waiting = 0.0
