"""A generated log: eight weeks on a department's server. No user in it is a person."""

import math
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

CORES, MEMORY_GB = 32, 384
HEAVY_USERS, LIGHT_USERS, DAYS = 4, 20, 56
NAME = "sample.csv"

_FIRST_DAY = datetime(2026, 1, 5, tzinfo=UTC)

_Job = tuple[float, int, int, float, float]


def sample_log(seed: int = 1) -> bytes:
    """Generates eight weeks of jobs on a department's server. No user in it is a real person.

    Args:
        seed: The seed of the random draws.

    Returns:
        The content of a CSV file, for `read_log`.
    """
    rng = random.Random(seed)
    lines = ["user,submit,cores,runtime_s,memory_gb,server_cores,server_memory_gb"]
    for hours, user, cores, seconds, memory in sorted(_jobs(rng)):
        submit = _FIRST_DAY + timedelta(hours=hours)
        job = f"user{user:02},{submit:%Y-%m-%d %H:%M:%S},{cores},{seconds:.0f},{memory:.1f}"
        lines.append(f"{job},{CORES},{MEMORY_GB}")
    return "\n".join([*lines, ""]).encode()


def _jobs(rng: random.Random) -> Iterator[_Job]:
    """A few start long, wide jobs on any day. The others start short ones in office hours."""
    for day in range(DAYS):
        is_weekday = day % 7 < 5
        for user in range(1, HEAVY_USERS + 1):
            for _job in range(3):
                if rng.random() < (0.5 if is_weekday else 0.2) / math.sqrt(user):
                    cores = rng.choice((16, 24, 32, 32))
                    seconds = rng.lognormvariate(math.log(3 * 3600), 0.7)
                    hour = 24 * day + rng.uniform(8, 20)
                    yield hour, user, cores, seconds, cores * rng.uniform(0.5, 2)
        for user in range(HEAVY_USERS + 1, HEAVY_USERS + LIGHT_USERS + 1):
            if rng.random() < (0.35 if is_weekday else 0.04):
                hour = 24 * day + rng.uniform(8, 14)
                for _job in range(rng.randint(1, 8)):
                    cores = rng.choice((1, 1, 2, 4, 4, 8, 16))
                    seconds = 20 + rng.lognormvariate(math.log(600), 1.1)
                    yield hour, user, cores, seconds, cores * rng.uniform(0.3, 3)
                    hour += seconds / 3600 + rng.expovariate(3)
