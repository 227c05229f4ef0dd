"""When each job of a round ran under a batch queue. The game draws this as cores over time."""

from collections.abc import Sequence
from dataclasses import dataclass

from server_sim.results import ActorResult


@dataclass(frozen=True)
class Slot:
    """`end` is None for a job that still ran when the round was over."""

    name: str
    cores: int
    start: float
    end: float | None
    requested_time: float


def schedule_of(jobs: Sequence[ActorResult]) -> tuple[Slot, ...]:
    """The jobs that the queue started, in the order of their starts."""
    slots = (
        Slot(job.name, job.workers, job.started_at, job.finished_at, job.requested_time)
        for job in jobs
        if job.started_at is not None and job.requested_time
    )
    return tuple(sorted(slots, key=lambda slot: slot.start))
