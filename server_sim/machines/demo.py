"""A generated machine, so that the dashboard has something to show. No user on it is a person.

Each calendar day has its own seed. Fair share came in some days ago.
"""

import math
import random
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from server_sim.machines.episodes import Episode, troubles_in
from server_sim.machines.history import History
from server_sim.machines.sample import Sample, Sharing, Use
from server_sim.machines.shares import Claim, divide

CORES, MEMORY_GB, SYSTEM_GB = 32, 256, 6
HEAVY_USERS, LIGHT_USERS = 3, 9
NAMES = [f"user{number:02}" for number in range(1, HEAVY_USERS + LIGHT_USERS + 1)]
DAYS, DAYS_WITH_THE_RULE = 31, 4
RULE = "per_user"
DAY, HOUR = 86400, 3600
LONGEST_SAMPLE = 900


@dataclass
class _Job:
    arrival: float
    user: str
    workers: int
    nice: int
    work: float
    memory_gb: float


@dataclass(frozen=True)
class Demo:
    """Its samples run to the end of the day, so the reader cuts them at the present."""

    history: History
    episodes: list[Episode]
    rule_from: float
    _samples: list[tuple[float, Sample]]

    def sample_at(self, time: float) -> Sample:
        at = bisect_right(self._samples, time, key=lambda each: each[0])
        return self._samples[min(at, len(self._samples) - 1)][1].model_copy(update={"seconds": 5})


@lru_cache(1)
def demo_on(day: int) -> Demo:
    """`day` is counted from 1970."""
    rule_from = (day - DAYS_WITH_THE_RULE) * DAY
    samples = list(_samples(range(day - DAYS, day + 1), rule_from))
    episodes: dict[str, list[Episode]] = {"starved": [], "memory": []}
    for end, sample in samples:
        for trouble in troubles_in(sample, end, None):
            own = episodes[trouble.kind]
            if own and (both := own[-1].joined(trouble)):
                own[-1] = both
            else:
                own.append(trouble)
    listed = [each for own in episodes.values() for each in own if each.is_listed]
    history = History.of(samples, {name: number for number, name in enumerate(NAMES)})
    return Demo(history, listed, rule_from, samples)


def _jobs_of(day: int) -> Iterator[_Job]:
    """A few users start wide jobs at any hour. The others start small ones, mostly by day."""
    rng, midnight = random.Random(day), day * DAY
    for user in NAMES[:HEAVY_USERS]:
        for _job in range(2):
            workers = rng.choice((16, 32, 32, 64, 96))
            work = rng.lognormvariate(math.log(70 * HOUR), 0.5)
            memory_gb = workers * rng.choice((0.4, 0.8, 1.2, 1.8))
            nice = rng.choice((0, 0, 0, 10))
            yield _Job(midnight + rng.uniform(0, DAY), user, workers, nice, work, memory_gb)
    for user in NAMES[HEAVY_USERS:]:
        for _job in range(rng.randint(2, 9)):
            hour = rng.uniform(7, 18) if rng.random() < 0.6 else rng.uniform(0, 24)
            workers = rng.choice((1, 1, 2, 4, 4, 8))
            work = workers * rng.lognormvariate(math.log(900), 0.8)
            yield _Job(
                midnight + hour * HOUR, user, workers, 0, work, workers * rng.uniform(0.5, 3)
            )


def _samples(days: range, rule_from: float) -> Iterator[tuple[float, Sample]]:
    """One for each stretch in which nothing starts or ends. A user runs one job at a time."""
    waiting: dict[str, deque[_Job]] = {name: deque() for name in NAMES}
    for job in sorted((job for day in days for job in _jobs_of(day)), key=lambda job: job.arrival):
        waiting[job.user].append(job)
    now = float(days[0] * DAY)
    while now < days.stop * DAY:
        firsts = [jobs[0] for jobs in waiting.values() if jobs]
        running = [job for job in firsts if job.arrival <= now]
        sharing: Sharing = "users" if now >= rule_from else "workers"
        claims = [Claim(j.user, None, j.nice, j.workers, j.workers) for j in running]
        given = list(zip(running, divide(CORES, claims, sharing), strict=True))
        ends = [now + job.work / cores for job, cores in given]
        arrivals = [job.arrival for job in firsts if job.arrival > now]
        end = max(now + 1, min([*ends, *arrivals, (now // LONGEST_SAMPLE + 1) * LONGEST_SAMPLE]))
        yield end, _sample(given, end - now, sharing)
        for job, cores in given:
            job.work -= cores * (end - now)
            if job.work < 1e-3:
                waiting[job.user].popleft()
        now = end


def _sample(given: list[tuple[_Job, float]], seconds: float, sharing: Sharing) -> Sample:
    # What does not fit is taken to be swapped out.
    wanted = sum(job.memory_gb for job, _cores in given)
    held = min(wanted, MEMORY_GB - SYSTEM_GB - 1)
    uses = [
        Use(
            user=job.user,
            nice=job.nice,
            workers=job.workers,
            cores=cores,
            memory_gb=job.memory_gb * held / wanted,
        )
        for job, cores in given
    ]
    return Sample(
        seconds=seconds,
        cores=CORES,
        idle_cores=max(0, CORES - sum(cores for _job, cores in given)),
        memory_gb=MEMORY_GB,
        available_gb=MEMORY_GB - SYSTEM_GB - held,
        sharing=sharing,
        uses=uses,
    )
