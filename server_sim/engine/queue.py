"""Jobs on their way to running: not yet due, or waiting for memory."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from server_sim.engine.arrays import Flags, Floats, Indices, sum_by, total
from server_sim.engine.jobs import Jobs
from server_sim.engine.memory import TOLERANCE, Memory
from server_sim.engine.spec import WhenMemoryIsFull


class Queue:
    def __init__(self, starts: Sequence[float], jobs: Jobs, memory: Memory) -> None:
        self._coming = deque(sorted(zip(starts, range(len(starts)), strict=True)))
        self._jobs = jobs
        self._size = memory.size if memory.when_full == WhenMemoryIsFull.REFUSE else math.inf
        self._all_fit = _all_fit_at_once(jobs, self._size)
        self._still_running = 0
        self.waiting: Indices = np.empty(0, dtype=np.intp)

    @property
    def next_arrival(self) -> float:
        return self._coming[0][0] if self._coming else math.inf

    def admit(self, now: float, running: Indices) -> list[int]:
        """The jobs that start now, earlier movers first."""
        arrived = []
        while self.next_arrival <= now:
            arrived.append(self._coming.popleft()[1])
        if self._all_fit:
            return arrived
        if not arrived and (len(running) == self._still_running or not len(self.waiting)):
            self._still_running = len(running)
            return []
        self.waiting = np.concatenate([self.waiting, np.array(arrived, dtype=np.intp)])
        admitted = self._those_that_fit(running)
        self._still_running = len(running) + len(admitted)
        return admitted

    def _those_that_fit(self, running: Indices) -> list[int]:
        both = np.concatenate([running, self.waiting])
        waits = np.arange(len(both)) >= len(running)
        claims = _Claims(self._jobs, both, ~waits, self._size)
        # Letting one job in makes no room for another, so most are ruled out at a stroke.
        candidates = (waits & claims.fits(np.arange(len(both)))).nonzero()[0]
        admitted = []
        while len(candidates):
            claims.add(candidates[0])
            waits[candidates[0]] = False
            admitted.append(int(both[candidates[0]]))
            candidates = candidates[1:]
            if len(candidates) and not claims.fits(candidates[:1])[0]:
                candidates = candidates[claims.fits(candidates)]
        self.waiting = both[waits]
        return admitted


def _all_fit_at_once(jobs: Jobs, size: float) -> bool:
    if jobs.memory_cap is None:
        return total(jobs.footprint) <= size
    least_held = sum_by(jobs.user, jobs.product + jobs.worker_memory)[jobs.user]
    return total(jobs.footprint) <= size and bool((least_held <= jobs.memory_cap).all())


class _Claims:
    """The memory that each user's jobs may come to hold: all of it, but no more than caps allow."""

    def __init__(self, jobs: Jobs, present: Indices, is_running: Flags, size: float) -> None:
        no_cap = np.full(len(present), 1e100)
        self._user = user = jobs.peers(present)
        self._whole, self._product = jobs.footprint[present], jobs.product[present]
        self._worker = jobs.worker_memory[present]
        self._memory_cap, self._worker_cap = (
            no_cap if cap is None else np.minimum(cap[present], no_cap)
            for cap in (jobs.memory_cap, jobs.worker_cap)
        )
        self._wholes, self._products, self._first_workers = (
            sum_by(user, each * is_running, len(present))
            for each in (self._whole, self._product, self._worker)
        )
        self._largest_worker = np.zeros(len(present))
        np.maximum.at(self._largest_worker, user, self._worker * is_running)
        # A user's number is the place of one of its jobs, so the jobs' caps serve for users too.
        by_workers = self._products + self._worker_cap * self._largest_worker
        self._claim = np.minimum(np.minimum(self._wholes, by_workers), self._memory_cap)
        self._free = size * (1 + TOLERANCE) - total(self._claim)

    def fits(self, at: Indices) -> Flags:
        """Under a memory cap, a job needs room for its product and one worker."""
        user = self._user[at]
        least = (
            self._products[user] + self._first_workers[user] + self._product[at] + self._worker[at]
        )
        within_cap: Flags = least <= self._memory_cap[at] * (1 + TOLERANCE)
        has_room: Flags = self._claim_with(at) - self._claim[user] <= self._free
        return within_cap & has_room

    def add(self, at: int) -> None:
        user, claim = self._user[at], float(self._claim_with(np.array([at]))[0])
        self._free -= claim - self._claim[user]
        self._claim[user] = claim
        self._wholes[user] += self._whole[at]
        self._products[user] += self._product[at]
        self._first_workers[user] += self._worker[at]
        self._largest_worker[user] = max(self._largest_worker[user], self._worker[at])

    def _claim_with(self, at: Indices) -> Floats:
        user = self._user[at]
        largest = np.maximum(self._largest_worker[user], self._worker[at])
        by_workers = self._products[user] + self._product[at] + self._worker_cap[at] * largest
        whole = self._wholes[user] + self._whole[at]
        claim: Floats = np.minimum(np.minimum(whole, by_workers), self._memory_cap[at])
        return claim
