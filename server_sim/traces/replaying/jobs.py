"""Putting a log's jobs on the compiled engine."""

from typing import NamedTuple

import numpy as np

from server_sim.engine.arrays import Flags, Floats, Indices
from server_sim.engine.building import machine_without_jobs
from server_sim.engine.limits import Limits
from server_sim.engine.records import FINISHED, Job, Lane, State
from server_sim.engine.schedulers import KERNEL_WEIGHTS
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.progress import Progress
from server_sim.traces.log import Log

# A visit is one look at a lane or a waiting job, and takes some tens of nanoseconds.
MAX_VISITS, MORE_VISITS_FOR_A_JOB = 1e8, 500
_NICE_VALUES = len(KERNEL_WEIGHTS)


class Ran(NamedTuple):
    """When each job started and ended, the work done by each sample time, and the totals."""

    start: Floats
    finish: Floats
    work_done_by: Floats
    state: State


def load_engine(progress: Progress) -> Progress:
    """Call it before `run_jobs`. It returns the part of `progress` that the compiler has left."""
    from server_sim.engine import compiled  # numba is large, and the web process never needs it.

    return compiled.load(progress)


def run_jobs(log: Log, chosen: Flags, workers: Floats, limits: Limits, times: Floats) -> Ran:
    """Runs the `chosen` jobs. The users of `limits` must be those of the log, in its order."""
    from server_sim.engine import compiled

    pick = slice(None) if chosen.all() else chosen
    user, names = log.user[pick], list(limits.user_numbers)
    floors = np.array([limits.lowest_nice_by_actor.get(name, -20) for name in names])
    kinds = user * _NICE_VALUES + np.maximum(log.nice[pick], floors[user]) + 20
    cut_to_fit = bool(limits.most_memory_by_user) and not limits.queue
    kind_of_lane, lane_of_job = _lane_for_each_job(kinds) if cut_to_fit else _shared_lanes(kinds)

    lanes, jobs = compiled.zeros(len(kind_of_lane), Lane), compiled.zeros(len(user), Job)
    lanes["user"] = user_of_lane = kind_of_lane // _NICE_VALUES
    lanes["worker_weight"] = np.take(KERNEL_WEIGHTS, kind_of_lane % _NICE_VALUES)
    jobs["arrival"], jobs["work"], jobs["lane"] = log.submit[pick], log.work[pick], lane_of_job
    jobs["workers"] = workers[pick]
    if log.memory_gb.any():
        jobs["worker_memory"] = (log.memory_gb / log.cores)[pick]
    if limits.queue:
        jobs["requested_time"] = np.nan_to_num(log.requested_time[pick])
        jobs["gpus"] = log.gpus[pick]
    entitled = [[name in held.actors for name in names] for held in limits.reservations]
    machine = compiled.as_arrays(
        machine_without_jobs(limits),
        jobs=jobs,
        lanes=lanes,
        is_entitled=np.reshape(entitled, (-1, len(names)))[:, user_of_lane].ravel(),
        waiting=compiled.zeros(len(jobs), int),
        running=compiled.zeros(len(lanes), int),
        entitled_lanes=compiled.zeros(len(lanes), int),
        by_planned_end=compiled.zeros(len(jobs), int),
        sample_times=times,
        work_done_by=np.full(len(times), np.inf),
    )
    if compiled.run(machine, MAX_VISITS + MORE_VISITS_FOR_A_JOB * len(jobs)):
        raise InputError.because(_("too many jobs pile up for it to be replayed"))
    state, has_ended = compiled.as_object(machine.state, State), jobs["status"] == FINISHED
    return Ran(
        np.where(has_ended, jobs["started_at"], np.inf),
        np.where(has_ended, jobs["finished_at"], np.inf),
        np.minimum(machine.work_done_by, state.work_done),
        state,
    )


def _shared_lanes(kinds: Indices) -> tuple[Indices, Indices]:
    """One lane for each kind of job, which is a user and a nice value. It needs no sorting."""
    occurs = np.bincount(kinds) > 0
    return occurs.nonzero()[0], (occurs.cumsum() - 1)[kinds]


def _lane_for_each_job(kinds: Indices) -> tuple[Indices, Indices]:
    order = np.argsort(kinds, kind="stable")
    lane_of_job = np.empty_like(order)
    lane_of_job[order] = np.arange(len(order))
    return kinds[order], lane_of_job
