"""A made-up cluster's log, as sacct would print it. Its waits come from a known queue."""

from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np

from server_sim import Server
from server_sim.policies import BatchQueue
from server_sim.traces import replay
from tests.support.logs import log_of

FIRST_DAY, CHANGED_ON, DAYS = datetime(2026, 3, 2, tzinfo=UTC), "2026-03-30", 56
SIZES = {"main": (64, 0), "gpu": (32, 8)}


def _jobs(random):
    """Twice a week, each of two users fills a partition with an array of jobs."""
    for day in np.arange(0, DAYS, 3.5):
        at = 86400 * day + random.integers(80_000)
        for _job in range(30):
            yield "main", "hoarder", at, 8, random.integers(7000, 14_000), 0
        for _job in range(16):
            yield "gpu", "trainer", at + 9000, 2, random.integers(9000, 18_000), 2
    for at in random.integers(86400 * DAYS, size=700):
        user, is_gpu = f"user{random.integers(12)}", bool(random.random() < 0.2)
        yield ("main", "gpu")[is_gpu], user, at, 4, random.integers(300, 3000), int(is_gpu)


@cache
def queue_log(first="arrival", then="arrival", late_by=0):
    """The queue's order is `first`, and from `CHANGED_ON` it is `then`."""
    jobs = sorted(_jobs(np.random.default_rng(1)), key=lambda job: job[2])
    lines = ["JobID|User|Partition|Submit|Start|Elapsed|Timelimit|AllocTRES"]
    for partition, (cores, gpus) in SIZES.items():
        own = [job[1:] for job in jobs if job[0] == partition]
        log = log_of(
            [(*job, 21_600) for job in own], "user,submit,cores,runtime_s,gpus,timelimit_s"
        )
        early, late = (
            replay(log, Server(cores=cores), [BatchQueue(order=order, gpus=gpus)]).wait
            for order in (first, then)
        )
        for (user, at, width, seconds, held), one, other in zip(own, early, late, strict=True):
            wait = (one if at < 28 * 86400 else other) + late_by
            times = (f"{FIRST_DAY + timedelta(seconds=round(t)):%FT%T}" for t in (at, at + wait))
            tres = f"cpu={width}" + f",gres/gpu={held}" * bool(held)
            row = (
                len(lines),
                user,
                partition,
                *times,
                timedelta(seconds=int(seconds)),
                "06:00:00",
                tres,
            )
            lines.append("|".join(map(str, row)))
    return "\n".join(lines)
