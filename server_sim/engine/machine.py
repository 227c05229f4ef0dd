"""Running a scenario's actors on one server, and reading what became of them."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from math import inf
from typing import NamedTuple

from server_sim.engine import event_loop, records
from server_sim.engine.building import machine_for
from server_sim.engine.limits import Limits
from server_sim.engine.recording import BAND_WIDTH, ROW_START
from server_sim.engine.records import Band, Job, Lane, State, Watch
from server_sim.engine.spec import Actor
from server_sim.engine.timeline import Recorder, Timeline

# With so few jobs, plain Python is done before numba would have been imported.
MAX_PLAIN_JOBS = 200
# The rows of the chart that the loop writes between two pauses.
_PLAIN_ROWS, _COMPILED_ROWS = 16, 256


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
    """Exhaust `steps`, and then read the results."""

    def __init__(self, actors: Sequence[Actor], limits: Limits, ticks: int | None) -> None:
        self.actors, self.limits = actors, limits
        self.recorder = recorder = Recorder(limits.server, actors)
        self.is_compiled = len(actors) > MAX_PLAIN_JOBS
        machine, self._job_of = machine_for(actors, limits)
        machine.state.horizon = float(ticks or inf)
        for at, job in enumerate(self._job_of):
            machine.lanes[machine.jobs[job].lane].band = recorder.band_of(at)
        rows = _COMPILED_ROWS if self.is_compiled else _PLAIN_ROWS
        machine.bands.extend(Band() for _band in range(recorder.band_count))
        machine.chart.extend([0.0] * (rows * (ROW_START + BAND_WIDTH * recorder.band_count)))
        self._machine, self._is_over = machine, False

    @property
    def state(self) -> State:
        return self._machine.state

    def steps(self) -> Iterator[None]:
        """Pauses now and then, for a caller who wants to look."""
        if not self._is_over:
            yield from self._compiled_steps() if self.is_compiled else self._plain_steps()
        self._is_over = True

    def _plain_steps(self) -> Iterator[None]:
        machine, has_more = self._machine, True
        while has_more:
            has_more = event_loop.run(machine, inf)
            self.recorder.rows.fromlist(machine.chart[: machine.state.chart_length])
            machine.state.chart_length = 0
            yield

    def _compiled_steps(self) -> Iterator[None]:
        from server_sim.engine import compiled

        plain, has_more = self._machine, True
        self._machine = arrays = compiled.as_arrays(plain)
        plain = plain._replace(jobs=[], lanes=[], chart=[])
        while has_more:
            has_more = compiled.run(arrays, inf)
            self.recorder.rows.frombytes(bytes(arrays.chart[: arrays.state.chart_length]))
            arrays.state.chart_length = 0
            yield
        self._machine = plain._replace(
            state=compiled.state_of(arrays),
            jobs=compiled.as_objects(arrays.jobs, Job),
            lanes=compiled.as_objects(arrays.lanes, Lane),
        )
        kinds = [kind for kind, _watch in self.limits.watches]
        self.limits.watches[:] = zip(kinds, compiled.as_objects(arrays.watches, Watch), strict=True)

    def timeline(self) -> Timeline:
        edges = list(self._machine.outages)
        return self.recorder.timeline(list(zip(edges[::2], edges[1::2], strict=True)))

    def endings(self) -> Iterator[Ending]:
        for actor, index in zip(self.actors, self._job_of, strict=True):
            job = self._machine.jobs[index]
            lane = self._machine.lanes[job.lane]
            yield Ending(actor, job, lane, _ENDINGS.get(job.status) or self._why_not(job, lane))

    def _why_not(self, job: Job, lane: Lane) -> Status:
        """Why a job has not ended."""
        if job.status == records.WAITING and not self.state.has_queue:
            return Status.NO_MEMORY
        if self.state.now >= self.state.horizon:
            return Status.OUT_OF_TIME
        return Status.STALLED if lane.cores > 0 else Status.NO_CORES
