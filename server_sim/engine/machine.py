"""The event loop. Between two events every share is constant, so it jumps from one to the next."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from enum import StrEnum

import numpy as np

from server_sim.engine.allocation import Allocation
from server_sim.engine.arrays import Flags, Floats, Indices, least, total
from server_sim.engine.jobs import Jobs
from server_sim.engine.limits import Limits
from server_sim.engine.memory import TOLERANCE, Memory
from server_sim.engine.queue import Queue
from server_sim.engine.schedulers import SCHEDULING
from server_sim.engine.spec import Actor
from server_sim.engine.timeline import Recorder, Timeline


class Status(StrEnum):
    """How a job ended.

    Attributes:
        FINISHED: It did all its work.
        OUT_OF_TIME: It was not done when the scenario's ticks had passed.
        KILLED: It was the largest job when memory ran out.
        NO_MEMORY: It never started, since it did not fit in memory.
        NO_CORES: Every core is reserved for others.
        STALLED: Swapping brought the server to a halt.
    """

    FINISHED = "finished"
    OUT_OF_TIME = "out_of_time"
    KILLED = "killed"
    NO_MEMORY = "no_memory"
    NO_CORES = "no_cores"
    STALLED = "stalled"


class Machine:
    """Call `step` until it returns False, then read the attributes."""

    def __init__(self, actors: Sequence[Actor], limits: Limits, ticks: int | None) -> None:
        self.server = server = limits.server
        self.actors = actors
        self.jobs = Jobs(actors, limits)
        self.allocation = Allocation(actors, self.jobs, limits)
        self._whole_ticks = SCHEDULING[server.scheduler].whole_ticks
        self._memory = Memory(server)
        starts = [self._on_clock(actor.start) for actor in actors]
        self._queue = Queue(starts, self.jobs, self._memory)
        self._outages = _merged((self._on_clock(a), self._on_clock(b)) for a, b in limits.outages)
        self._outages_ahead = deque(self._outages)
        self._horizon, self._period = float(ticks or math.inf), limits.period
        self._recorder = Recorder(server, actors, self.jobs.work)
        self._running: Indices = np.empty(0, dtype=np.intp)

        self.now = 0.0
        self.done = np.zeros(len(actors))
        self.status = [Status.OUT_OF_TIME] * len(actors)
        self.finished_at: list[float | None] = [None] * len(actors)
        self.peak_memory_gb = 0.0
        self.over_memory: list[tuple[float, float]] = []
        self.used_core_ticks = 0.0
        self.idle_while_wanted = 0.0

    def timeline(self) -> Timeline:
        return self._recorder.timeline(self._outages)

    def step(self) -> bool:
        """Advance to the next event. False once time is up or nothing more can happen."""
        if self.now >= self._horizon:
            self._mark(self._queue.waiting, Status.NO_MEMORY)
            return False
        if admitted := self._queue.admit(self.now, self._running):
            self._running = np.concatenate([self._running, admitted])
        jobs, running = self.jobs, self._running

        done, work, serial_work = self.done[running], jobs.work[running], jobs.serial_work[running]
        serial = done < serial_work
        is_any_serial = np.count_nonzero(serial)
        peers = jobs.peers(running)
        workers = jobs.workers(running, peers)
        caps, caps_change_at = self.allocation.caps(self.now, running, peers, workers)
        down = self._is_down()
        cores = np.zeros(len(running))
        if len(running) and not down:
            busy = np.where(serial, np.minimum(workers, 1.0), workers) if is_any_serial else workers
            cores = self.allocation.cores(running, peers, busy, caps)

        memory_per_work = jobs.memory_per_work[running]
        memory = workers * jobs.worker_memory[running] + done * memory_per_work
        used, growth = total(memory), float(cores @ memory_per_work)
        if self._memory.must_kill(used, growth):
            self._kill_largest(memory)
            return True

        milestone = np.where(serial, serial_work, work) if is_any_serial else work
        fastest = max(0.0, -least(cores / (done - milestone)))
        pace = self._memory.pace(used, growth)
        effort = min(
            1 / fastest if fastest else math.inf,
            self._memory.effort_until_change(used, growth, pace),
        )
        ticks, until = self._next_event(pace.ticks_for(effort), caps_change_at)
        if until == math.inf:
            self._give_up(cores, memory)
            return False

        effort = pace.effort_in(ticks)
        after = done + cores * effort
        # Rounding must not leave a sliver of work for another event.
        there = (after >= milestone * (1 - 1e-12)).nonzero()[0]
        after[there] = np.minimum(np.maximum(after[there], milestone[there]), work[there])
        finished = after >= work
        self.done[running] = after

        gained = after - done
        memory_after = memory + gained * memory_per_work
        if self._whole_ticks:
            # Memory is read after a tick's work, when a finished job has let go of it.
            memory_after *= ~finished
            memory = memory_after if ticks == 1 else memory
        speed = effort / ticks if ticks else pace.speed
        given = total(cores)
        self._recorder.add(
            until, running, (cores * speed, memory, memory_after, gained), given * (1 - speed)
        )
        self._count_cores(given, effort, ticks, serial)
        self._count_memory(total(memory_after), until)
        self.now = until
        self._finish(finished)
        return True

    def _on_clock(self, time: float) -> float:
        return float(math.ceil(time)) if self._whole_ticks else time

    def _is_down(self) -> bool:
        while self._outages_ahead and self._outages_ahead[0][1] <= self.now:
            self._outages_ahead.popleft()
        return bool(self._outages_ahead) and self._outages_ahead[0][0] <= self.now

    def _next_event(self, ticks: float, caps_change_at: float) -> tuple[float, float]:
        """The length and the end of this step, given the ticks until work causes an event."""
        appointed = min(self._queue.next_arrival, self._horizon)
        if len(self._running):
            appointed = min(appointed, caps_change_at)
        if self._outages_ahead and len(self._running):
            start, end = self._outages_ahead[0]
            appointed = min(appointed, start if start > self.now else end)
        if self._whole_ticks and ticks < math.inf:
            # The tick in which something happens is a step of its own.
            ticks = max(1.0, math.ceil(ticks - TOLERANCE) - 1.0)
        if appointed - self.now <= ticks:
            return appointed - self.now, appointed
        return ticks, self.now + ticks

    def _count_cores(self, given: float, effort: float, ticks: float, serial: Flags) -> None:
        self.used_core_ticks += given * effort
        if (idle := self.server.cores - given) > TOLERANCE:
            asked = self.jobs.asked
            wanted = total(np.where(serial, 1.0, asked[self._running]))
            unmet = wanted + total(asked[self._queue.waiting]) - given
            self.idle_while_wanted += max(0.0, min(idle, unmet)) * ticks

    def _count_memory(self, used: float, until: float) -> None:
        # Memory only grows within a step, and filling up is an event, so the end tells all.
        self.peak_memory_gb = max(self.peak_memory_gb, used)
        if not self._memory.is_over(used):
            return
        if self.over_memory and self.over_memory[-1][1] == self.now:
            self.over_memory[-1] = (self.over_memory[-1][0], until)
        else:
            self.over_memory.append((self.now + 1 if self._whole_ticks else self.now, until))

    def _finish(self, finished: Flags) -> None:
        if not np.count_nonzero(finished):
            return
        for job in self._running[finished].tolist():
            self.status[job] = Status.FINISHED
            self.finished_at[job] = self.now
        self._running = self._running[~finished]

    def _kill_largest(self, memory: Floats) -> None:
        latest_of_the_largest = len(memory) - 1 - int(memory[::-1].argmax())
        job = self._running[latest_of_the_largest]
        self.status[job] = Status.KILLED
        self._recorder.lose(job, self.done[job])
        self.done[job] = 0.0
        self._running = np.delete(self._running, latest_of_the_largest)

    def _give_up(self, cores: Floats, memory: Floats) -> None:
        """The jobs that are left stay as they are for ever, and the timeline shows some of it."""
        if len(self._running):
            until = self.now + self._on_clock(max(self.now, self._period) / 4)
            nothing = np.zeros(len(cores))
            self._recorder.add(
                until, self._running, (nothing, memory, memory, nothing), total(cores)
            )
            self._count_memory(total(memory), until)
        self._mark(self._queue.waiting, Status.NO_MEMORY)
        self._mark(self._running[cores == 0], Status.NO_CORES)
        self._mark(self._running[cores > 0], Status.STALLED)

    def _mark(self, jobs: Indices, status: Status) -> None:
        for job in jobs.tolist():
            self.status[job] = status


def _merged(spans: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif end > start:
            merged.append((start, end))
    return merged
