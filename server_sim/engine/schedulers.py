"""The three ways to divide cores. Each takes one array entry per running job."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from server_sim.engine.arrays import Floats, Indices, sum_by, total
from server_sim.engine.spec import Scheduler

# sched_prio_to_weight in the Linux kernel, for nice -20 to 19.
KERNEL_WEIGHTS = (
    *(88761, 71755, 56483, 46273, 36291, 29154, 23254, 18705, 14949, 11916),
    *(9548, 7620, 6100, 4904, 3906, 3121, 2501, 1991, 1586, 1277),
    *(1024, 820, 655, 526, 423, 335, 272, 215, 172, 137),
    *(110, 87, 70, 56, 45, 36, 29, 23, 18, 15),
)


@dataclass(frozen=True)
class Scheduling:
    weight_of_nice: Callable[[int], float]
    divide: Callable[[float, Floats, Floats, Indices], Floats]
    # Takes the cores of each job's user, in place of the server's.
    divide_within_users: Callable[[Floats, Floats, Floats, Indices], Floats]
    whole_ticks: bool = False


def _max_min(cores: Floats, workers: Floats, weight: Floats, group: Indices) -> Floats:
    """Divide each group's cores by weight, with at most one core for a worker.

    Workers that would get more than a core are fixed at one, and the rest divide what is left.
    """
    pull = workers * weight
    spare, pulling = cores, sum_by(group, pull, len(cores))
    full, count = np.zeros(len(workers), dtype=np.bool_), 0
    while True:
        per_worker = (spare / np.maximum(pulling, 1e-200))[group] * weight
        full |= per_worker > 1
        if count == (count := int(np.count_nonzero(full))):
            return np.where(full, workers, workers * per_worker) if count else workers * per_worker
        spare = np.maximum(cores - sum_by(group, workers * full, len(cores)), 0)
        pulling = sum_by(group, pull * ~full, len(cores))


def _linux(cores: float, workers: Floats, weight: Floats, user: Indices) -> Floats:
    """`_max_min` for one group, where a sum is a dot product. Most of a run is spent here."""
    if total(workers) <= cores:
        return workers
    per_worker = weight * (cores / float(workers @ weight))
    full, count = per_worker > 1, 0
    while count != (count := int(np.count_nonzero(full))):
        rest = np.where(full, 0.0, workers)
        spare = max(cores - total(workers - rest), 0.0)
        per_worker = weight * (spare / max(float(rest @ weight), 1e-200))
        full |= per_worker > 1
    return np.where(full, workers, workers * per_worker) if count else workers * per_worker


def _per_user(cores: float, workers: Floats, weight: Floats, user: Indices) -> Floats:
    if total(workers) <= cores:
        return workers
    workers_of_user = sum_by(user, workers)
    present = workers_of_user.nonzero()[0]
    wanted = workers_of_user[present]
    cores_of_user = np.zeros(len(workers_of_user))
    cores_of_user[present] = _linux(cores, wanted, 1 / wanted, present)
    return _max_min(cores_of_user, workers, weight, user)


def _classic(cores: float, workers: Floats, weight: Floats, user: Indices) -> Floats:
    pull = workers * weight
    # The nudge keeps a share of exactly 8 cores from flooring to 7.
    whole_cores: Floats = np.floor(pull / pull.sum() * cores + 1e-9)
    return np.maximum(1.0, whole_cores)


def _max_min_within(cores: Floats, workers: Floats, weight: Floats, user: Indices) -> Floats:
    cores_of_user = np.zeros(user[user.argmax()] + 1)
    cores_of_user[user] = cores
    return _max_min(cores_of_user, workers, weight, user)


def _by_weight_within(cores: Floats, workers: Floats, weight: Floats, user: Indices) -> Floats:
    pull = workers * weight
    return cores * pull / sum_by(user, pull)[user]


def _kernel_weight(nice: int) -> float:
    return KERNEL_WEIGHTS[nice + 20]


SCHEDULING = {
    Scheduler.LINUX: Scheduling(_kernel_weight, _linux, _max_min_within),
    Scheduler.PER_USER: Scheduling(_kernel_weight, _per_user, _max_min_within),
    Scheduler.CLASSIC: Scheduling(
        lambda nice: 1024 / 1.25**nice, _classic, _by_weight_within, whole_ticks=True
    ),
}
