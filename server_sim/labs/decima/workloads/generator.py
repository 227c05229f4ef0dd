"""Made-up jobs that resemble TPC-H queries on Spark. Times are milliseconds until the end."""

import math

import numpy as np

from server_sim.labs.decima.workloads.jobs import LEVELS, Job

GIGABYTES = (2, 5, 10, 20, 50, 80, 100)
STAGE_COUNTS = (2, 4, 4, 4, 6, 6, 6, 6, 7, 7, 8, 8, 9, 9, 11, 12, 13, 14, 14, 16, 18, 18)
SHARE_OF_ROOTS = 0.39
# A root reads one of five tables.
TASKS_FOR_EACH_GB, MATRIX_PROBABILITIES = (5.9, 1.3, 0.9, 0.18, 0), (0.27, 0.14, 0.06, 0.22, 0.31)
SHUFFLE_TASKS = 200
# Measured means are over runs with this many executors on average.
USUAL_EXECUTORS = 45


def generated(rng: np.random.Generator, size: int = 0, count: int = 0) -> Job:
    """Of `size` GB and `count` stages, which are drawn if they are not given."""
    size = size or GIGABYTES[rng.integers(len(GIGABYTES))]
    parents = _tree(count or STAGE_COUNTS[rng.integers(len(STAGE_COUNTS))], rng)
    beyond_five, tasks, times = np.array([*LEVELS, USUAL_EXECUTORS]) - 5, [], []
    for at, own in enumerate(parents):
        if own:
            tasks.append(int(rng.integers(1, 7)) if at == len(parents) - 1 else SHUFFLE_TASKS)
            base = min(3000, 15 * size**0.3 * rng.lognormal(0, 0.45 + 0.27 * math.log(size)))
            rest, extras = base + beyond_five, (1180, 180)
        else:
            table = int(np.searchsorted(np.cumsum(MATRIX_PROBABILITIES)[:-1], rng.random()))
            tasks.append(max(2, round(TASKS_FOR_EACH_GB[table] * size)))
            is_tiny = tasks[-1] == 2
            base = 650 * rng.lognormal(0, 1.3) if is_tiny else 1900 * rng.lognormal(0, 0.15)
            rest, extras = (
                base * (1 + beyond_five * (0.004 + 0.04 / size)),
                (1000 if is_tiny else 1600, 300),
            )
        times.append([rest + extras[0], rest + extras[1], rest])
    seconds, counts = np.array(times) / 1000, np.array(tasks)
    fresh_share = np.minimum(USUAL_EXECUTORS / counts, 1)
    # A root is begun by fresh executors, and most of the others by those that ran a parent.
    beginning = np.where(list(map(bool, parents)), seconds[:, 1, -1], seconds[:, 0, -1])
    mean = fresh_share * beginning + (1 - fresh_share) * seconds[:, 2, -1]
    names = [str(at + 1) for at in range(len(parents))]
    return Job(f"{size} GB", names, parents, counts, seconds[:, :, :-1], mean)


def _tree(count: int, rng: np.random.Generator) -> list[list[int]]:
    """Roots, joins of two, and stages of one parent, which all lead to one last stage."""
    roots = round(SHARE_OF_ROOTS * count)
    parents: list[list[int]] = [[] for _root in range(roots)]
    ends = list(range(roots))
    between = [2] * (roots - 1) + [1] * (count - 2 * roots)
    for parent_count in [*rng.permutation(between).tolist(), 1]:
        parents.append(sorted(ends.pop(rng.integers(len(ends))) for _each in range(parent_count)))
        ends.append(len(parents) - 1)
    return parents
