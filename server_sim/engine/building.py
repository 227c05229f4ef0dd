"""Making the event loop's records from actors and limits."""

from collections.abc import Iterable, Sequence
from math import inf

from server_sim.engine import records
from server_sim.engine.event_loop import round_up
from server_sim.engine.limits import Limits
from server_sim.engine.records import Job, Lane, Machine, State, User
from server_sim.engine.schedulers import CLASSIC_WEIGHTS, KERNEL_WEIGHTS
from server_sim.engine.spec import Actor, Scheduler, Server, WhenMemoryIsFull
from server_sim.errors import InputError
from server_sim.i18n import phrase as _

_SCHEDULERS = {
    Scheduler.LINUX: records.LINUX,
    Scheduler.PER_USER: records.PER_USER,
    Scheduler.CLASSIC: records.CLASSIC,
}
_WHEN_MEMORY_IS_FULL = {
    WhenMemoryIsFull.WARN: records.WARN,
    WhenMemoryIsFull.SWAP: records.SWAP,
    WhenMemoryIsFull.REFUSE: records.REFUSE,
    WhenMemoryIsFull.KILL: records.KILL,
}


def machine_for(actors: Sequence[Actor], limits: Limits) -> tuple[Machine, list[int]]:
    """A machine on which each actor has a lane of its own, and the index of each actor's job."""
    server, count = limits.server, len(actors)
    weights = CLASSIC_WEIGHTS if server.scheduler == Scheduler.CLASSIC else KERNEL_WEIGHTS
    users = [limits.user_numbers[actor.owner] for actor in actors]
    by_user = sorted(range(count), key=users.__getitem__)
    lanes = [Lane(users[at], float(weights[limits.nice_of(actors[at]) + 20])) for at in by_user]
    arrivals = [_on_clock(server, actor.start) for actor in actors]
    jobs: list[Job] = []
    job_of = [0] * count
    for arrival, at, lane in sorted((arrivals[at], at, lane) for lane, at in enumerate(by_user)):
        job_of[at] = len(jobs)
        jobs.append(_job(actors[at], arrival, lane))
    is_entitled = [actors[at].name in held.actors for held in limits.reservations for at in by_user]
    machine = machine_without_jobs(limits)._replace(
        jobs=jobs,
        lanes=lanes,
        is_entitled=is_entitled,
        waiting=[0] * count,
        running=[0] * count,
        entitled_lanes=[0] * count,
        by_planned_end=[0] * count,
    )
    return machine, job_of


def machine_without_jobs(limits: Limits) -> Machine:
    """The server, the users and the rules. It shares its changing caps with `limits`."""
    users = [
        User(
            limits.most_workers_by_user.get(name, inf),
            limits.most_cores_by_user.get(name, inf),
            limits.most_memory_by_user.get(name, inf),
        )
        for name in limits.user_numbers
    ]
    state, active = state_for(limits), [0] * len(limits.watches)
    limits.watches.sort(key=lambda each: each[1].user)
    changing_caps = [cap for _kind, cap in limits.watches]
    for at, cap in enumerate(changing_caps):
        user = users[cap.user]
        user.first_cap, user.end_cap = (user.first_cap if user.end_cap else at), at + 1
        if cap.is_active:
            active[state.active_cap_count] = at
            state.active_cap_count += 1
    reserved = [float(held.cores) for held in limits.reservations]
    return Machine(
        state=state,
        jobs=[],
        lanes=[],
        users=users,
        changing_caps=changing_caps,
        cap_values=limits.cap_values,
        pools=[*reserved, state.cores - sum(reserved)],
        is_entitled=[],
        outages=_outages(limits.server, limits.outages),
        waiting=[],
        running=[],
        present=[0] * len(users),
        entitled_lanes=[],
        entitled_users=[0] * len(users),
        active_caps=active,
        by_planned_end=[],
        bands=[],
        chart=[],
        sample_times=[],
        work_done_by=[],
    )


def state_for(limits: Limits) -> State:
    server, queue = limits.server, limits.queue
    # A queue never starts more than fits.
    when_full = records.WARN if queue else _WHEN_MEMORY_IS_FULL[server.when_memory_is_full]
    state = State(
        cores=float(server.cores),
        memory=server.memory_gb or inf,
        scheduler=_SCHEDULERS[server.scheduler],
        when_memory_is_full=when_full,
        period=float(limits.period),
        horizon=inf,
        checks_memory=when_full == records.REFUSE or bool(limits.most_memory_by_user),
    )
    if queue:
        # The shipped policies are checked before this, but a plugin may reserve cores too.
        if len(limits.reservations) > 1:
            raise InputError.because(_("a batch queue takes one reservation at most"), "policies")
        state.has_queue, state.backfills, state.queue_order = True, queue.backfills, queue.order
        state.half_life, state.time_limit = queue.half_life, queue.time_limit
        state.gpus = queue.gpus
    return state


def _job(actor: Actor, arrival: float, lane: int) -> Job:
    return Job(
        arrival,
        actor.work,
        float(actor.workers),
        lane,
        actor.worker_memory_gb,
        actor.product_memory_gb,
        serial_work=actor.serial_fraction * actor.work,
        overhead=actor.overhead,
        requested_time=actor.requested_time or 0.0,
        gpus=float(actor.gpus),
    )


def _on_clock(server: Server, time: float) -> float:
    return round_up(float(time)) if server.scheduler == Scheduler.CLASSIC else float(time)


def _outages(server: Server, spans: Iterable[tuple[float, float]]) -> list[float]:
    """The starts and the ends, with spans that touch merged."""
    edges: list[float] = []
    for start, end in sorted((_on_clock(server, a), _on_clock(server, b)) for a, b in spans):
        if edges and start <= edges[-1]:
            edges[-1] = max(end, edges[-1])
        elif end > start:
            edges += [start, end]
    return edges
