"""What the network sees of a job and of a stage. Each is a few units at most, on any scale."""

import math
from typing import Any

from server_sim.labs.decima.simulation.cluster import NONE, Cluster
from server_sim.labs.decima.simulation.simulator import held, unclaimed

OF_A_JOB, OF_A_STAGE = 8, 16


def describe_job(c: Cluster, number: int, into: Any) -> None:
    clock, own = c.clock[0], held(c, number)
    into[0] = own / 20
    into[1] = math.log1p(max(own, 0)) / 2
    into[2] = 1.0 if number == clock["source"] else -1.0
    into[3] = clock["pool"] / 20
    into[4] = 1.0 if clock["exhausted"] == NONE else -1.0
    into[5] = math.log1p(max(c.jobs[number]["left"], 0) / clock["unit"]) / 1.5 - 3.5
    into[6] = math.log(clock["open_jobs"]) - 1
    into[7] = math.log(c.jobs[number]["work"] / clock["unit"] + 1) / 1.5 - 4


def describe_stage(c: Cluster, at: int, into: Any) -> None:
    """After its job's."""
    stage, free = c.stages[at], unclaimed(c, at)
    seconds = stage["mean"] / c.clock[0]["unit"]
    into[8] = math.log1p(stage["unstarted"] * seconds) / 2 - 1.5
    into[9] = math.log1p(free) / 2 - 1.5
    into[10] = min(free, 50) / 25
    into[11] = math.log(seconds + 0.05) / 1.5
    into[12] = 1.0 if stage["parents_left"] == 0 else -1.0
    into[13] = math.log1p(stage["executors"] + stage["claimed"]) / 2
    into[14] = min(max(math.log(stage["inflation"]), -1.0), 2.0)
    into[15] = 1.0 if stage["is_open"] else -1.0
