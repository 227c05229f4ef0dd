"""How many workers run, under a user's caps on workers and on memory."""

from math import inf

from server_sim.engine.records import NO_CLAIM, TOLERANCE, Job, Machine, User


def workers_when_alone(job: Job, user: User) -> float:
    """A job keeps one worker even if that does not fit. It is then never let in."""
    workers = min(job.workers, user.worker_cap)
    spare = max(user.memory_cap * (1 + TOLERANCE) - job.product_memory, 0.0)
    if workers * job.worker_memory > spare:
        return max(1.0, spare / job.worker_memory // 1)
    return workers


def footprint(job: Job) -> float:
    """The most memory that the job can come to hold."""
    return job.most_workers * job.worker_memory + job.product_memory


def count_workers(m: Machine) -> None:
    """Brings the users who run something up to date for a new step, and drops those who left."""
    state = m.state
    end, kept, workers = 0, 0, 0.0
    for at in range(state.present_count):
        user = m.users[m.present[at]]
        if user.lane_count == 0:
            user.workers, user.is_present = 0.0, False
            continue
        user.first, user.end, user.room = end, end + user.lane_count, user.core_cap
        if user.has_changed:
            _share_workers(m, user)
        m.present[kept] = m.present[at]
        end, kept, workers = user.end, kept + 1, workers + user.workers
    state.present_count, state.workers = kept, workers


def _share_workers(m: Machine, user: User) -> None:
    """A user's cap on workers is shared among their lanes by what each asked for."""
    own, asked = m.running[user.first : user.end], 0.0
    for index in own:
        asked += m.lanes[index].asked
    part = min(1.0, user.worker_cap / asked)
    for index in own:
        m.lanes[index].workers = m.lanes[index].asked * part
    # A batch queue starts no job that would have to be cut.
    if user.memory_cap < inf and not m.state.has_queue:
        _cut_to_fit_memory(m, user)
    user.workers, user.has_changed, user.room_at_claim = 0.0, False, NO_CLAIM
    for index in own:
        lane = m.lanes[index]
        lane.busy = min(lane.workers, 1.0) if lane.is_serial else lane.workers
        user.workers += lane.workers


def _cut_to_fit_memory(m: Machine, user: User) -> None:
    """Each job keeps its first worker, which was counted when the job was let in."""
    own, held, can_free = m.running[user.first : user.end], 0.0, 0.0
    for index in own:
        lane = m.lanes[index]
        job = m.jobs[lane.next_to_end]
        lane.workers = min(lane.workers, job.most_workers)
        held += job.product_memory + lane.workers * job.worker_memory
        can_free += max(lane.workers - 1, 0.0) * job.worker_memory
    excess = held - user.memory_cap
    if excess > 0:
        for index in own:
            lane = m.lanes[index]
            if lane.worker_memory > 0:
                lane.workers -= max(lane.workers - 1, 0.0) * (excess / max(can_free, excess))
