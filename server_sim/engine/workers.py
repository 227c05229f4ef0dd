"""How many workers run, under a user's caps on workers and on memory."""

from math import inf

from server_sim.engine.records import TOLERANCE, Job, Machine, User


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
    """Lists the users who run something, and brings their workers up to date for a new step."""
    state = m.state
    end, count, workers = 0, 0, 0.0
    while end < state.running_count:
        index = m.lanes[m.running[end]].user
        user = m.users[index]
        user.first = end
        while end < state.running_count and m.lanes[m.running[end]].user == index:
            m.lanes[m.running[end]].cores = 0.0
            end += 1
        user.end, user.room = end, user.core_cap
        if user.has_changed:
            _share_workers(m, user)
        m.present[count] = index
        count += 1
        workers += user.workers
    state.present_count, state.workers = count, workers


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
    user.workers, user.has_changed = 0.0, False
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
