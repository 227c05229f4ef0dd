"""Jobs and schedules, as a page draws them."""

import numpy as np
from pydantic import BaseModel

from server_sim.labs.decima.simulation.cluster import Cluster
from server_sim.labs.decima.workloads.jobs import Job

MAX_BARS = 5000


class StagePicture(BaseModel):
    name: str
    parents: list[int]
    tasks: int
    work: float


class JobPicture(BaseModel):
    name: str
    stages: list[StagePicture]


class GanttChart(BaseModel):
    """A bar is an executor, a job, and from when until when it worked on that."""

    method: str
    bars: list[tuple[int, int, float, float]]
    finishes: list[float | None]


def graph_of(job: Job) -> JobPicture:
    columns = zip(job.stage_names, job.parents, job.tasks, job.mean, strict=True)
    stages = [
        StagePicture(name=name, parents=own, tasks=tasks, work=round(tasks * mean, 1))
        for name, own, tasks, mean in columns
    ]
    return JobPicture(name=job.name, stages=stages)


def timeline_of(method: str, logged: Cluster) -> GanttChart:
    """Up to now. Tasks of one job that follow each other make one bar."""
    now, log = logged.clock[0]["now"], logged.log[: logged.clock[0]["logged"]]
    tasks = np.sort(log[log["is_a_move"] == 0], order=("executor", "start"))
    jobs = logged.stages["job"][tasks["stage"]]
    begins = np.ones(len(tasks), np.bool_)
    begins[1:] = (
        (np.diff(tasks["executor"]) != 0)
        | (np.diff(jobs) != 0)
        | (tasks["start"][1:] != tasks["end"][:-1])
    )
    first, last = tasks[begins], tasks[np.roll(begins, -1)]
    columns = (
        first["executor"],
        jobs[begins],
        first["start"].round(2),
        np.minimum(last["end"], now).round(2),
    )
    return GanttChart(
        method=method,
        bars=list(zip(*(each.tolist() for each in columns), strict=True))[:MAX_BARS],
        finishes=[
            None if np.isnan(each) else round(each, 2) for each in logged.jobs["finish"].tolist()
        ],
    )
