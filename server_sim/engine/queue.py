"""Jobs on their way to running: not yet due, or waiting for memory."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from server_sim.engine.arrays import Floats, Indices
from server_sim.engine.memory import TOLERANCE, Memory
from server_sim.engine.spec import WhenMemoryIsFull


class Queue:
    def __init__(self, starts: Sequence[float], footprint: Floats, memory: Memory) -> None:
        self._coming = deque(sorted(zip(starts, range(len(starts)), strict=True)))
        self._footprint = footprint
        self._memory = memory
        self.waiting: Indices = np.empty(0, dtype=np.intp)

    @property
    def next_arrival(self) -> float:
        return self._coming[0][0] if self._coming else math.inf

    def admit(self, now: float, running: Indices) -> list[int]:
        """The jobs that start now, earlier movers first."""
        arrived = []
        while self.next_arrival <= now:
            arrived.append(self._coming.popleft()[1])
        if self._memory.when_full != WhenMemoryIsFull.REFUSE:
            return arrived
        waiting = np.concatenate([self.waiting, np.array(arrived, dtype=np.intp)])
        free = self._memory.size * (1 + TOLERANCE) - self._footprint[running].sum()
        stays = np.ones(len(waiting), dtype=np.bool_)
        needs = self._footprint[waiting]
        while len(fitting := (stays & (needs <= free)).nonzero()[0]):
            stays[fitting[0]] = False
            free -= needs[fitting[0]]
        self.waiting = waiting[stays]
        return [int(job) for job in waiting[~stays]]
