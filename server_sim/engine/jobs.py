"""Actors as arrays, with the limits that hold for a whole run applied."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from server_sim.engine.arrays import Floats, Indices, sum_by
from server_sim.engine.limits import Limits
from server_sim.engine.memory import TOLERANCE
from server_sim.engine.schedulers import SCHEDULING
from server_sim.engine.spec import Actor


def _floats(values: Iterable[float]) -> Floats:
    return np.fromiter(values, dtype=np.float64)


class Jobs:
    """One entry per actor. Methods take the indices of the jobs that are running."""

    def __init__(self, actors: Sequence[Actor], limits: Limits) -> None:
        def caps(by_user: Mapping[str, float]) -> Floats | None:
            return _floats(by_user.get(a.owner, math.inf) for a in actors) if by_user else None

        self.user = limits.number_users(a.owner for a in actors)
        self._place_of_user = np.zeros(len(limits.user_numbers), np.intp)
        self.asked = _floats(a.workers for a in actors)
        self.nice = [max(a.nice, limits.lowest_nice_by_actor.get(a.name, a.nice)) for a in actors]
        self.weight = _floats(map(SCHEDULING[limits.server.scheduler].weight_of_nice, self.nice))
        self.worker_cap = caps(limits.most_workers_by_user)
        self.core_cap = caps(limits.most_cores_by_user)
        self.memory_cap = caps(limits.most_memory_by_user)
        self.product = _floats(a.product_memory_gb for a in actors)
        self.worker_memory = _floats(a.worker_memory_gb for a in actors)
        self.most_workers = self._workers_when_alone()
        self.footprint = self.most_workers * self.worker_memory + self.product

        # The serial part and the cost of starting each extra worker come first, on one core.
        work = _floats(a.work for a in actors)
        overhead = _floats(a.overhead for a in actors) * (self.most_workers - 1)
        self.serial_work = _floats(a.serial_fraction for a in actors) * work + overhead
        self.work = work + overhead
        # A step too short for a float to hold would never end.
        self.serial_work[self.serial_work < 1e-12 * self.work] = 0
        self.memory_per_work = self.product / self.work

    def peers(self, jobs: Indices) -> Indices:
        """A small number that a user's jobs share, so that sums cost only the jobs given."""
        user = self.user[jobs]
        self._place_of_user[user] = np.arange(len(jobs))
        return self._place_of_user[user]

    def workers(self, running: Indices, peers: Indices) -> Floats:
        """A user's caps are shared among that user's running jobs by what each asked for."""
        workers = self.asked[running]
        if self.worker_cap is not None:
            share = self.worker_cap[running] / sum_by(peers, workers)[peers]
            workers = workers * np.minimum(1.0, share)
        if self.memory_cap is None:
            return workers
        workers = np.minimum(workers, self.most_workers[running])
        size = self.worker_memory[running]
        held = sum_by(peers, self.product[running] + workers * size)[peers]
        excess = held - self.memory_cap[running]
        if len(over := (excess > 0).nonzero()[0]):
            size, peers = size[over], peers[over]
            # A job keeps its first worker, which was counted when it was let in.
            extra = np.maximum(workers[over] - 1, 0) * (size > 0)
            can_free = sum_by(peers, extra * size)[peers]
            workers[over] -= extra * (excess[over] / np.maximum(can_free, excess[over]))
        return workers

    def _workers_when_alone(self) -> Floats:
        workers = self.asked if self.worker_cap is None else np.minimum(self.asked, self.worker_cap)
        if self.memory_cap is None:
            return workers
        spare = np.maximum(self.memory_cap * (1 + TOLERANCE) - self.product, 0)
        too_many = workers * self.worker_memory > spare
        fitting = np.divide(spare, self.worker_memory, out=workers.copy(), where=too_many)
        return np.floor(fitting).clip(min=1.0).astype(np.float64)
