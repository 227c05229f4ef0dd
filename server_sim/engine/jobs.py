"""Actors as arrays, with the limits that hold for a whole run applied."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from server_sim.engine.arrays import Floats, Indices, sum_by
from server_sim.engine.limits import Limits
from server_sim.engine.schedulers import SCHEDULING
from server_sim.engine.spec import Actor, Server


def _floats(values: Iterable[float]) -> Floats:
    return np.fromiter(values, dtype=np.float64)


class Jobs:
    """One entry per actor. Methods take the indices of the jobs that are running."""

    def __init__(self, server: Server, actors: Sequence[Actor], limits: Limits) -> None:
        self.scheduling = SCHEDULING[server.scheduler]
        users: dict[str, int] = {}
        self.user = np.array([users.setdefault(a.owner, len(users)) for a in actors], np.intp)
        self.asked = _floats(a.workers for a in actors)
        self.weight = _floats(
            self.scheduling.weight_of_nice(
                max(a.nice, limits.lowest_nice_by_actor.get(a.name, a.nice))
            )
            for a in actors
        )
        self.cap = _floats(limits.most_workers_by_user.get(a.owner, math.inf) for a in actors)
        self.any_capped = bool(limits.most_workers_by_user)
        most_workers = np.minimum(self.asked, self.cap)

        # The serial part and the cost of starting each extra worker come first, on one core.
        work = _floats(a.work for a in actors)
        overhead = _floats(a.overhead for a in actors) * (most_workers - 1)
        self.serial_work = _floats(a.serial_fraction for a in actors) * work + overhead
        self.work = work + overhead
        # A step too short for a float to hold would never end.
        self.serial_work[self.serial_work < 1e-12 * self.work] = 0

        product = _floats(a.product_memory_gb for a in actors)
        self.worker_memory = _floats(a.worker_memory_gb for a in actors)
        self.memory_per_work = product / self.work
        self.footprint = most_workers * self.worker_memory + product

        self.reservations = [
            (float(held.cores), np.array([a.name in held.actors for a in actors], np.bool_))
            for held in limits.reservations
        ]
        self.shared_cores = float(server.cores - sum(held.cores for held in limits.reservations))

    def workers(self, running: Indices) -> Floats:
        """A user's cap is shared among that user's running jobs by what each asked for."""
        asked = self.asked[running]
        if not self.any_capped:
            return asked
        user = self.user[running]
        return asked * np.minimum(1.0, self.cap[running] / sum_by(user, asked)[user])

    def cores(self, running: Indices, busy_workers: Floats) -> Floats:
        """Reserved cores go first; workers that they do not serve compete for the rest."""
        weight, user = self.weight[running], self.user[running]
        divide = self.scheduling.divide
        if not self.reservations:
            return divide(self.shared_cores, busy_workers, weight, user)
        cores = np.zeros(len(running))
        pools = [(size, entitled[running]) for size, entitled in self.reservations]
        for size, entitled in [*pools, (self.shared_cores, np.ones(len(running), np.bool_))]:
            unserved = busy_workers - cores
            jobs = (entitled & (unserved > 1e-12)).nonzero()[0]
            if size and len(jobs):
                cores[jobs] += divide(size, unserved[jobs], weight[jobs], user[jobs])
        return cores
