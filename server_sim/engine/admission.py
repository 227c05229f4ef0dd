"""When a job starts on a server with no batch queue: at once, or as soon as it fits in memory."""

from server_sim.engine.lanes import drop_started_jobs, start_job
from server_sim.engine.records import REFUSE, TOLERANCE, Job, Machine, User
from server_sim.engine.workers import footprint


def start_those_that_fit(m: Machine) -> None:
    """Earlier arrivals go first, but one that does not fit holds up nobody."""
    state, started = m.state, m.state.started
    if state.first_untried == state.end_waiting:
        return
    untried = m.waiting[state.first_untried : state.end_waiting]
    state.visits += len(untried)
    if state.checks_memory:
        free = state.memory * (1 + TOLERANCE) - _tally_memory(m, untried)
        for index in untried:
            job = m.jobs[index]
            user = m.users[m.lanes[job.lane].user]
            more = _peak_memory(user, footprint(job), job.product_memory, job.worker_memory)
            more -= _peak_memory(user, 0.0, 0.0, 0.0)
            if _fits_under_cap(job, user) and (more <= free or state.when_memory_is_full != REFUSE):
                free -= more
                _tally(user, job)
                start_job(m, index)
    else:
        for index in untried:
            start_job(m, index)
    if state.started > started:
        drop_started_jobs(m, state.end_waiting)
    # Starting one job makes no room for another, so the rest need no new look until one ends.
    state.first_untried = state.end_waiting


def _fits_under_cap(job: Job, user: User) -> bool:
    """Under a memory cap, each job needs room for its product and one worker."""
    least = user.products + user.first_workers + job.product_memory + job.worker_memory
    return least <= user.memory_cap * (1 + TOLERANCE)


def _peak_memory(user: User, whole: float, product: float, worker: float) -> float:
    """The memory that a user may come to hold with one more job: no more than their caps allow."""
    largest = max(user.largest_worker, worker)
    by_workers = user.products + product + (user.worker_cap * largest if largest > 0 else 0.0)
    return min(user.footprints + whole, by_workers, user.memory_cap)


def _tally_memory(m: Machine, untried: list[int]) -> float:
    """Sums up each user's running jobs, and returns the memory that all users may come to hold."""
    running, promised = m.running[: m.state.running_count], 0.0
    for index in untried:
        _clear(m.users[m.lanes[m.jobs[index].lane].user])
    for at in range(len(running)):
        lane = m.lanes[running[at]]
        user = m.users[lane.user]
        if at == 0 or m.lanes[running[at - 1]].user != lane.user:
            _clear(user)
        _tally(user, m.jobs[lane.next_to_end])
        if at == len(running) - 1 or m.lanes[running[at + 1]].user != lane.user:
            promised += _peak_memory(user, 0.0, 0.0, 0.0)
    return promised


def _clear(user: User) -> None:
    user.footprints = user.products = user.first_workers = user.largest_worker = 0.0


def _tally(user: User, job: Job) -> None:
    user.footprints += footprint(job)
    user.products += job.product_memory
    user.first_workers += job.worker_memory
    user.largest_worker = max(user.largest_worker, job.worker_memory)
