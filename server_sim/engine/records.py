"""All that the event loop reads and writes. Times are in ticks, and memory is in GB."""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

TOLERANCE = 1e-9
NO_JOB = -1
NO_CLAIM = -1.0

# Compiled code stores choices as numbers. These are the values of `Job.status`.
COMING, WAITING, RUNNING, FINISHED, KILLED = range(5)
TOO_MANY_CORES, TOO_MUCH_MEMORY, TOO_MANY_GPUS, TOO_LONG = range(5, 9)
# `State.scheduler`
LINUX, PER_USER, CLASSIC = range(3)
# `State.when_memory_is_full`
WARN, SWAP, REFUSE, KILL = range(4)
# `State.queue_order`
BY_ARRIVAL, BY_FAIR_SHARE, BY_SHORTEST_REQUEST = range(3)
# `ChangingCap.rule`
OVERLOAD, ESCALATION, LIFTABLE_CAP = range(3)


@dataclass(slots=True)
class Job:
    """`work` includes the overhead of starting workers, once `prepare` has run."""

    arrival: float
    work: float
    workers: float
    lane: int
    worker_memory: float = 0.0
    product_memory: float = 0.0
    # The work that comes first, and that one worker does alone.
    serial_work: float = 0.0
    overhead: float = 0.0
    requested_time: float = 0.0
    gpus: float = 0.0
    # The workers that its user's caps would let it run if it were their only job.
    most_workers: float = 0.0
    status: int = COMING
    started_at: float = 0.0
    finished_at: float = 0.0
    # When its requested time runs out, on a batch queue's clock.
    planned_end: float = 0.0
    # Its place in a heap. A running job's key is the lane's `done` at which the job ends, and a
    # waiting job's is what a batch queue sorts by.
    key: float = 0.0
    left: int = 0
    right: int = 0


@dataclass(slots=True)
class Lane:
    """Jobs of one user whose workers all run equally fast. Cores are given to lanes, not to jobs.

    In a scenario each job has a lane of its own. In a replay, a user's jobs at one nice value share
    a lane, so that an event costs no more when thousands of them pile up. Jobs can share a lane
    only if they have no serial part and no product, and are not cut to fit a memory cap.
    """

    user: int
    worker_weight: float
    # The part of the chart that it is drawn in.
    band: int = 0
    # The workers that its jobs asked for, those that run, and those that have something to do.
    asked: float = 0.0
    workers: float = 0.0
    busy: float = 0.0
    # Its claim on a pool, the cores that it gets, and those that it has from reservations so far.
    demand: float = 0.0
    weight: float = 0.0
    cores: float = 0.0
    reserved: float = 0.0
    # The work done so far by a job of `unit` workers, which is the size of the lane's first job.
    done: float = 0.0
    unit: float = 0.0
    # How fast `done` grows at full speed.
    rate: float = 0.0
    # The value of `done` at which the serial part or a job next ends.
    milestone: float = 0.0
    worker_memory: float = 0.0
    memory_per_work: float = 0.0
    # The root of its heap of jobs, which is the job that ends first.
    next_to_end: int = 0
    # How many jobs had started before its first.
    start_number: int = 0
    is_serial: bool = False
    was_capped: bool = False


@dataclass(slots=True)
class User:
    """One user's caps, and what they run now."""

    worker_cap: float = inf
    core_cap: float = inf
    memory_cap: float = inf
    # They have `changing_caps[first_cap:end_cap]`, and the lanes `running[first:end]`.
    first_cap: int = 0
    end_cap: int = 0
    first: int = 0
    end: int = 0
    lane_count: int = 0
    is_present: bool = False
    has_changed: bool = False
    has_reservation: bool = False
    workers: float = 0.0
    # The cores that their caps still allow.
    room: float = 0.0
    # Their claim on a pool. At a level above `level_at_cap`, it is their cap that holds them back.
    demand: float = 0.0
    weight: float = 1.0
    cores: float = 0.0
    weight_of_lanes: float = 0.0
    level_at_cap: float = 0.0
    # The claim stands for as long as `room` is what it was then, and their jobs are the same.
    room_at_claim: float = NO_CLAIM
    # For a batch queue: what their running jobs hold, and their decayed use of cores.
    held_cores: float = 0.0
    held_memory: float = 0.0
    usage: float = 0.0
    usage_at: float = 0.0
    # For admission by memory: sums over their running jobs, and the largest of their workers.
    # `first_workers` is the memory of one worker from each job.
    footprints: float = 0.0
    products: float = 0.0
    first_workers: float = 0.0
    largest_worker: float = 0.0


@dataclass(slots=True)
class ChangingCap:
    """A cap on one user's cores that changes during a run. `changing_caps.py` has the rules."""

    rule: int
    user: int
    cores: float
    # `cap_values[first:end]` are an escalation's tiers, or the times of requests for more.
    first: int = 0
    end: int = 0
    patience: float = 0.0
    lifted_after: float = 0.0
    is_active: bool = False
    # Whether the user is over the line now. `tier` is 0 for a user who has no penalty.
    is_over: bool = False
    tier: int = 0
    since: float = 0.0
    was_over_this_period: bool = False
    period_number: float = 0.0
    lifted_until: float = 0.0


@dataclass(slots=True)
class Band:
    """The sums for one colour of a chart, over the present step."""

    work_left: float = 0.0
    work_done: float = 0.0
    cores: float = 0.0
    memory_before: float = 0.0
    memory_after: float = 0.0


@dataclass(slots=True)
class State:
    """The server's settings, the clock, the lengths of the lists in use, and the totals so far."""

    cores: float
    memory: float
    scheduler: int
    when_memory_is_full: int
    period: float
    horizon: float
    # Whether a job may have to wait for memory.
    checks_memory: bool

    has_queue: bool = False
    backfills: bool = False
    queue_order: int = BY_ARRIVAL
    half_life: float = inf
    time_limit: float = inf
    gpus: float = inf

    now: float = 0.0
    is_prepared: bool = False
    arrived: int = 0
    started: int = 0
    ended: int = 0
    next_outage: int = 0
    # The jobs that wait are `waiting[first_waiting:end_waiting]`. Those before `first_untried`
    # are known not to fit in memory.
    first_waiting: int = 0
    first_untried: int = 0
    end_waiting: int = 0
    sorted_until: int = 0
    running_count: int = 0
    present_count: int = 0
    active_cap_count: int = 0
    planned_count: int = 0
    chart_length: int = 0
    sample_count: int = 0
    asked_by_waiting: float = 0.0
    workers: float = 0.0

    # For a batch queue. No job in line needs fewer cores than `narrowest_waiting`.
    narrowest_waiting: float = 0.0
    held_cores: float = 0.0
    held_unreserved_cores: float = 0.0
    held_memory: float = 0.0
    held_gpus: float = 0.0
    downtime: float = 0.0

    work_done: float = 0.0
    idle_while_wanted: float = 0.0
    ticks_over_memory: float = 0.0
    peak_memory: float = 0.0
    most_jobs: int = 0
    # The lanes and waiting jobs that have been looked at, which is what a run's time goes to.
    visits: float = 0.0


class Machine(NamedTuple):
    """One server in one run. The lists of indices have a fixed size, and `state` says how much of
    each is in use.
    """

    state: State
    # In order of arrival.
    jobs: list[Job]
    # In order of their users.
    lanes: list[Lane]
    users: list[User]
    changing_caps: list[ChangingCap]
    cap_values: list[float]
    # The cores of each reservation, and last those that everyone shares.
    pools: list[float]
    # For each reservation in turn, whether each lane may use it.
    is_entitled: list[bool]
    # The start and the end of each shutdown, in order.
    outages: list[float]

    waiting: list[int]
    # The lanes that have jobs and the users who have lanes, in rising order. Then those of each
    # that may use a reservation.
    running: list[int]
    present: list[int]
    entitled_lanes: list[int]
    entitled_users: list[int]
    active_caps: list[int]
    # A batch queue's running jobs, in the order in which their requested times run out.
    by_planned_end: list[int]

    # `recording.py` describes these four. They are empty in a run that needs none.
    bands: list[Band]
    chart: list[float]
    sample_times: list[float]
    work_done_by: list[float]
