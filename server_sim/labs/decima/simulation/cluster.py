"""All that a simulation holds, as records that Python and numba can both read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from server_sim.engine.arrays import Floats, Indices
from server_sim.labs.decima.workloads.jobs import Workload
from server_sim.labs.record_dtype import record_dtype

EXECUTORS = 50
NONE = -1
IDLE, RUNNING, MOVING = range(3)

Records = NDArray[Any]


# `claimed` executors are promised to it or on their way. Those on it have `promises` of their own.
STAGE = record_dtype(
    "job first_task first_child last_child unstarted unfinished parents_left executors claimed "
    "promises promises_kept is_open",
    "mean path inflation",
)
# `coming` and `leaving` count executors that travel or are promised. `left` is unstarted work.
JOB = record_dtype(
    "first_stage last_stage stages_left unstarted bound coming leaving is_open",
    "arrival finish work left",
)
# `stage` is the one that it works on, travels to, or last worked on.
EXECUTOR = record_dtype("job stage doing", "free_at")
# A round hands out a `pool` from a `source` job: those on the `exhausted` stage, or the idle ones.
CLOCK = record_dtype(
    "arrived finished oldest pool promised source exhausted asker open_jobs logged", "now unit"
)
# A move to a stage, or a task of it.
ENTRY = record_dtype("executor stage is_a_move", "start end")


class Cluster(NamedTuple):
    """`due` has each executor's next event. The last row of `promises` is for idle executors."""

    clock: Records
    jobs: Records
    stages: Records
    executors: Records
    due: Floats
    promises: NDArray[np.int32]
    children: Indices
    seconds: Floats
    noise: Floats
    log: Records


def cluster_for(workload: Workload, *, is_logged: bool = False) -> Cluster:
    own = workload.jobs

    def joined(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(job, name) for job in own])

    counts, tasks = np.array([len(job.tasks) for job in own]), joined("tasks")
    jobs, stages = np.zeros(len(own), JOB), np.zeros(counts.sum(), STAGE)
    jobs["last_stage"] = counts.cumsum()
    jobs["first_stage"], jobs["stages_left"] = jobs["last_stage"] - counts, counts
    jobs["unstarted"] = np.add.reduceat(tasks, jobs["first_stage"])
    jobs["work"] = jobs["left"] = [job.work for job in own]
    jobs["arrival"], jobs["finish"] = workload.arrivals, np.nan

    firsts = np.repeat(jobs["first_stage"], [len(job.edges) for job in own])
    parents, children = (joined("edges") + firsts[:, None]).T
    seconds, places = joined("seconds"), np.arange(len(stages))
    stages["job"], stages["first_task"] = np.repeat(np.arange(len(own)), counts), tasks.cumsum()
    stages["first_child"] = np.searchsorted(parents, places)
    stages["last_child"] = np.searchsorted(parents, places, "right")
    stages["unstarted"] = stages["unfinished"] = tasks
    stages["parents_left"] = np.bincount(children, minlength=len(stages))
    stages["mean"], stages["path"] = joined("mean"), joined("path")
    stages["inflation"] = seconds[:, -1, -1] / seconds[:, -1, 0]

    clock, executors = np.zeros(1, CLOCK), np.zeros(EXECUTORS, EXECUTOR)
    clock["unit"], executors["job"], executors["stage"] = workload.unit, NONE, NONE
    entries = tasks.sum() + 4 * EXECUTORS * len(stages) if is_logged else 0
    return Cluster(
        *(clock, jobs, stages, executors, np.full(EXECUTORS, np.inf)),
        promises=np.zeros((len(stages) + 1, EXECUTORS), np.int32),
        children=np.ascontiguousarray(children),
        seconds=np.ascontiguousarray(seconds),
        noise=workload.noise,
        log=np.zeros(entries, ENTRY),
    )


def reset_copy(cluster: Cluster) -> Cluster:
    """A copy to play, of one that has not begun."""
    changing = ("clock", "jobs", "stages", "executors", "due", "promises", "log")
    return cluster._replace(**{name: getattr(cluster, name).copy() for name in changing})


def completion_times(cluster: Cluster) -> Floats:
    return np.asarray(cluster.jobs["finish"] - cluster.jobs["arrival"])
