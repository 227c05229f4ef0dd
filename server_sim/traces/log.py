"""The jobs of a real server, and an account of the file that they came from."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import compress
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from server_sim.engine.arrays import Flags, Floats, Indices
from server_sim.i18n import Sentence
from server_sim.io.tables.layout import Format
from server_sim.io.tables.skipped_rows import SkippedRows

# With fewer GPU-hours for each core-hour, the GPUs make nobody a heavy user.
LEAST_GPU_WORK = 0.001


class ReadReport(BaseModel):
    """Each row is a job that is used, a job that is `skipped`, or one of the `other_rows`.

    `cores` and `memory_gb` are the server's, as the file states them or as they are guessed.
    """

    format: Format
    rows_in_file: int
    jobs_in_file: int
    jobs_used: int
    skipped: list[SkippedRows]
    other_rows: list[SkippedRows]
    users: int
    cores: int
    cores_from: Literal["file", "peak", "load"]
    memory_gb: float | None = None
    has_memory: bool
    # The jobs' memory is mostly what they asked for, and not what they used.
    memory_is_requested: bool
    has_logins: bool
    has_waits: bool
    notes: list[Sentence]
    has_gpus: bool = False
    has_starts: bool = False
    partitions: list[str] = []

    @property
    def is_of_samples(self) -> bool:
        return self.format in ("record", "pidstat", "atop")

    @property
    def is_of_slurm(self) -> bool:
        return self.format in ("sacct", "jobcomp")

    @property
    def is_of_a_queue(self) -> bool:
        return self.is_of_slurm or self.format in ("pbs", "grid_engine", "lsf") or self.has_waits


@dataclass(frozen=True, eq=False)
class Log:
    """The jobs of a real server. Each array has an entry for each job, in order of arrival.

    Attributes:
        account: How the file was read: its format, and the rows that were used or skipped.
        names: The users' names.
        origin: The first arrival on the server's wall clock, in seconds since 1970, if known.
        user: Each job's index into `names`.
        submit: Its arrival, in seconds from the first.
        cores: The cores that it had.
        runtime: The seconds that it ran for.
        nice: Its nice value.
        memory_gb: Its memory, or 0 if that is not known.
        requested_time: The seconds that it asked for, or NaN if that is not known.
        wait: The seconds that it waited, or 0 if that is not known.
        heavy_count: How many of the largest users are heavy. With None, the fewest who do half
            the work on cores, and the fewest who do half of that on GPUs.
        requested_memory_gb: The memory that each job asked for, or 0 if that is not known.
        gpus: Its GPUs, or 0 if that is not known.
        partitions: The names of the partitions. A log that names none has one, called "".
        partition: Each job's index into `partitions`.
        held: The seconds of its wait in which it could not start, such as for another job's sake.
        slowed: The seconds that its workers waited for a core, if the log is of samples.
        heavy_names: The heavy users, if they are known from elsewhere.
    """

    account: ReadReport
    names: tuple[str, ...]
    origin: float | None
    user: Indices
    submit: Floats
    cores: Floats
    runtime: Floats
    nice: Indices
    memory_gb: Floats
    requested_time: Floats
    wait: Floats
    heavy_count: int | None = None
    requested_memory_gb: Floats = field(default_factory=lambda: np.empty(0))
    gpus: Floats = field(default_factory=lambda: np.empty(0))
    partitions: tuple[str, ...] = ("",)
    partition: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    held: Floats = field(default_factory=lambda: np.empty(0))
    slowed: Floats = field(default_factory=lambda: np.empty(0))
    heavy_names: frozenset[str] | None = None

    def __post_init__(self) -> None:
        for name in ("requested_memory_gb", "gpus", "partition", "held", "slowed"):
            if not len(given := getattr(self, name)):
                object.__setattr__(self, name, np.zeros(len(self.user), given.dtype))

    @cached_property
    def work(self) -> Floats:
        """Each job's core-seconds."""
        return self.cores * self.runtime

    @cached_property
    def span(self) -> float:
        """The seconds until the last job would end, if none ever waited."""
        return float((self.submit + self.runtime).max())

    @cached_property
    def busy_from(self) -> float:
        """When the work begins in earnest. A job that was held may be months ahead of the rest."""
        return float(self.submit[np.searchsorted(self.work.cumsum(), self.work.sum() / 200)])

    @cached_property
    def is_heavy(self) -> Flags:
        """A flag for each user: whether they are one of the heavy users."""
        if self.heavy_names is not None:
            return np.array([name in self.heavy_names for name in self.names])
        amounts = [self.by_user(each * self.runtime) for each in (self.cores, self.gpus)]
        least = amounts[0].sum() * LEAST_GPU_WORK
        shares = [each / each.sum() for each in amounts if each.sum() > least]
        flags = np.zeros(len(self.names), np.bool_)
        # With a count, a user's size is the larger of their two shares.
        for share in [np.max(shares, axis=0)] if self.heavy_count else shares:
            most_first = np.argsort(-share, kind="stable")
            count = np.searchsorted(share[most_first].cumsum(), 0.5 - 1e-12) + 1
            flags[most_first[: self.heavy_count or count]] = True
        return flags

    def part(self, jobs: Flags | Indices) -> "Log":
        """Returns a log of these `jobs` alone, with the same users, heavy users and clock."""
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        taken: dict[str, Any] = {k: v[jobs] for k, v in own.items() if isinstance(v, np.ndarray)}
        return replace(self, **taken, heavy_names=frozenset(compress(self.names, self.is_heavy)))

    def by_user(self, values: Floats) -> Floats:
        """Returns the sum for each user of these `values`, which are one for each job."""
        return np.asarray(np.bincount(self.user, values, len(self.names)), np.float64)


def summed_until(times: Floats, start: Floats, length: Floats, rate: Floats) -> Floats:
    """How much has been done by each of `times`, by jobs that each keep their `rate`."""

    def ramps(since: Floats) -> Floats:
        place = np.searchsorted(times, since)
        slope, offset = (
            np.bincount(place, weights, len(times) + 1)[:-1].cumsum()
            for weights in (rate, rate * since)
        )
        return np.asarray(times * slope - offset, np.float64)

    return ramps(start) - ramps(start + length)


def in_use(start: Floats, length: Floats, amount: Floats) -> tuple[Floats, Floats]:
    """The total that jobs hold after each start or end, and for how long it then stands."""
    times = np.concatenate([start + length, start])
    order = np.argsort(times, kind="stable")
    return np.concatenate([-amount, amount])[order].cumsum()[:-1], np.diff(times[order])
