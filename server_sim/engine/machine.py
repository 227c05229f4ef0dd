"""Running a scenario's actors on one server, and reading what became of them."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from math import inf
from typing import NamedTuple

import numpy as np

from server_sim.engine import event_loop, records
from server_sim.engine.building import machine_for
from server_sim.engine.limits import Limits
from server_sim.engine.records import Band, ChangingCap, Job, Lane, State
from server_sim.engine.spec import Actor
from server_sim.engine.timeline import Recorder, Timeline
from server_sim.progress import Progress

# With so few jobs, plain Python is done before numba would have been imported.
MAX_PLAIN_JOBS = 200


class Status(StrEnum):
    """How a job ended.

    Attributes:
        FINISHED: It did all its work.
        OUT_OF_TIME: It was not done when the scenario's ticks had passed.
        KILLED: It was the largest job when memory ran out.
        NO_MEMORY: It never started, since it did not fit in memory.
        NO_CORES: Every core is reserved for others.
        STALLED: Swapping brought the server to a halt.
        TOO_MANY_CORES: It needs more cores at once than a batch queue can ever give it.
        TOO_MANY_GPUS: It needs more GPUs than the batch queue has.
        TOO_LONG: It requests more time than the batch queue allows.
    """

    FINISHED = "finished"
    OUT_OF_TIME = "out_of_time"
    KILLED = "killed"
    NO_MEMORY = "no_memory"
    NO_CORES = "no_cores"
    STALLED = "stalled"
    TOO_MANY_CORES = "too_many_cores"
    TOO_MANY_GPUS = "too_many_gpus"
    TOO_LONG = "too_long"


_ENDINGS = {
    records.FINISHED: Status.FINISHED,
    records.KILLED: Status.KILLED,
    records.TOO_MANY_CORES: Status.TOO_MANY_CORES,
    records.TOO_MUCH_MEMORY: Status.NO_MEMORY,
    records.TOO_MANY_GPUS: Status.TOO_MANY_GPUS,
    records.TOO_LONG: Status.TOO_LONG,
}


class Ending(NamedTuple):
    """What became of one actor."""

    actor: Actor
    job: Job
    lane: Lane
    status: Status


class ServerRun:
    """Runs in plain Python. Exhaust `steps`, and then read the results."""

    # The rows of the chart that the loop writes between two pauses.
    rows_at_a_time = 16

    def __init__(self, actors: Sequence[Actor], limits: Limits, ticks: int | None) -> None:
        self.actors, self.limits = actors, limits
        self.recorder = recorder = Recorder(limits.server, actors)
        machine, self._job_of = machine_for(actors, limits)
        machine.state.horizon = float(ticks or inf)
        for at, job in enumerate(self._job_of):
            machine.lanes[machine.jobs[job].lane].band = recorder.band_of(at)
        machine.bands.extend(Band() for _band in range(recorder.band_count))
        machine.chart.extend([0.0] * (self.rows_at_a_time * recorder.row_width))
        self._outages = list(zip(machine.outages[::2], machine.outages[1::2], strict=True))
        self._machine, self._has_more = machine, True

    @property
    def state(self) -> State:
        return self._machine.state

    def get_ready(self, progress: Progress) -> Progress:
        """Returns the part of `progress` that is left for the run itself."""
        return progress

    def steps(self) -> Iterator[None]:
        """Pauses now and then, for a caller who wants to look."""
        machine = self._machine
        while self._has_more:
            self._has_more = event_loop.run(machine, inf)
            self.recorder.rows.fromlist(machine.chart[: machine.state.chart_length])
            machine.state.chart_length = 0
            yield

    def timeline(self) -> Timeline:
        return self.recorder.timeline(self._outages)

    def endings(self) -> Iterator[Ending]:
        for actor, index in zip(self.actors, self._job_of, strict=True):
            job, lane = self._job_and_lane(index)
            yield Ending(actor, job, lane, _ENDINGS.get(job.status) or self._why_not(job, lane))

    def _job_and_lane(self, index: int) -> tuple[Job, Lane]:
        job = self._machine.jobs[index]
        return job, self._machine.lanes[job.lane]

    def _why_not(self, job: Job, lane: Lane) -> Status:
        """Why a job has not ended."""
        if job.status == records.WAITING and not self.state.has_queue:
            return Status.NO_MEMORY
        if self.state.now >= self.state.horizon:
            return Status.OUT_OF_TIME
        return Status.STALLED if lane.cores > 0 else Status.NO_CORES


class CompiledServerRun(ServerRun):
    """The same, on arrays and with the compiled loop."""

    rows_at_a_time = 256

    def __init__(self, actors: Sequence[Actor], limits: Limits, ticks: int | None) -> None:
        from server_sim.engine import compiled

        super().__init__(actors, limits, ticks)
        self._compiled, self._machine = compiled, compiled.as_arrays(self._machine)

    @property
    def state(self) -> State:
        return self._compiled.as_object(self._machine.state, State)

    def get_ready(self, progress: Progress) -> Progress:
        return self._compiled.load(progress)

    def steps(self) -> Iterator[None]:
        machine = self._machine
        while self._has_more:
            self._has_more = self._compiled.run(machine, inf)
            self.recorder.rows.frombytes(
                np.asarray(machine.chart[: self.state.chart_length]).tobytes()
            )
            machine.state.chart_length = 0
            yield
        for at, (kind, _before) in enumerate(self.limits.watches):
            self.limits.watches[at] = (
                kind,
                self._compiled.as_object(machine.changing_caps[at], ChangingCap),
            )

    def _job_and_lane(self, index: int) -> tuple[Job, Lane]:
        job = self._compiled.as_object(self._machine.jobs[index], Job)
        return job, self._compiled.as_object(self._machine.lanes[job.lane], Lane)


def server_run(actors: Sequence[Actor], limits: Limits, ticks: int | None) -> ServerRun:
    kind = CompiledServerRun if len(actors) > MAX_PLAIN_JOBS else ServerRun
    return kind(actors, limits, ticks)
