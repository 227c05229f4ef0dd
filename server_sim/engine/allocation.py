"""The scheduler's division of cores, within reservations and caps."""

import math
from collections.abc import Sequence

import numpy as np

from server_sim.engine.arrays import Floats, Indices, sum_by, total
from server_sim.engine.jobs import Jobs
from server_sim.engine.limits import Demand, Limits
from server_sim.engine.schedulers import SCHEDULING
from server_sim.engine.spec import Actor

_NEGLIGIBLE = 1e-12


class Allocation:
    def __init__(self, actors: Sequence[Actor], jobs: Jobs, limits: Limits) -> None:
        self._jobs = jobs
        self._scheduling = SCHEDULING[limits.server.scheduler]
        self._watches = limits.watches
        self._reservations = [
            (float(held.cores), np.array([a.name in held.actors for a in actors], np.bool_))
            for held in limits.reservations
        ]
        self._shared = float(limits.server.cores - sum(held.cores for held in limits.reservations))
        self.was_capped = np.zeros(len(actors), np.bool_)

    def caps(
        self, now: float, running: Indices, peers: Indices, workers: Floats
    ) -> tuple[Floats | None, float]:
        """The cap on each running job's user, if there are any, and until when they hold."""
        caps = None if self._jobs.core_cap is None else self._jobs.core_cap[running]
        until = math.inf
        if self._watches:
            by_user = sum_by(peers, workers)
            present = int(np.count_nonzero(by_user))
            demand = Demand(self._jobs.user[running], by_user[peers], total(workers), present)
            for watch in self._watches:
                more, holds_until = watch.caps(now, demand)
                caps = more if caps is None else np.minimum(caps, more)
                until = min(until, holds_until)
        return caps, until

    def cores(self, running: Indices, peers: Indices, busy: Floats, caps: Floats | None) -> Floats:
        """Reserved cores go first; workers that they do not serve compete for the rest."""
        if not self._reservations:
            return self._divide(self._shared, running, peers, busy, caps)
        cores = np.zeros(len(running))
        for index, (size, entitled) in enumerate([*self._reservations, (self._shared, None)]):
            unserved = busy - cores
            wants = unserved > _NEGLIGIBLE
            at = (wants if entitled is None else wants & entitled[running]).nonzero()[0]
            if size and len(at):
                room = None if caps is None else caps[at]
                if room is not None and index:
                    room = np.maximum(room - sum_by(peers, cores)[peers[at]], 0)
                cores[at] += self._divide(size, running[at], peers[at], unserved[at], room)
        return cores

    def _divide(
        self, size: float, jobs: Indices, peers: Indices, workers: Floats, caps: Floats | None
    ) -> Floats:
        """Users who would pass their cap are held at it, and the others divide what is left."""
        weight = self._jobs.weight[jobs]
        divide = self._scheduling.divide
        cores = divide(size, workers, weight, peers)
        if caps is None:
            return cores
        limit = caps + 1e-9
        held, count = sum_by(peers, cores)[peers] > limit, 0
        while count != (count := int(np.count_nonzero(held))):
            at, free = held.nonzero()[0], (~held).nonzero()[0]
            capped = self._scheduling.divide_within_users(
                caps[at], workers[at], weight[at], peers[at]
            )
            cores = np.empty(len(jobs))
            cores[at] = capped
            self.was_capped[jobs[at]] = True
            if len(free):
                left = max(0.0, size - total(capped))
                cores[free] = divide(left, workers[free], weight[free], peers[free])
                held |= sum_by(peers, cores)[peers] > limit
        return cores
