"""What a server has, and what its actors ask of it."""

from collections.abc import Callable
from enum import StrEnum
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.schema import About, Keyword, Name, Number, OrPercent, Schema, WholeNumber

Cores = Annotated[WholeNumber, Field(ge=1, le=1_000_000)]
Workers = Annotated[WholeNumber, Field(ge=1, le=10_000_000)]
Gpus = Annotated[WholeNumber, Field(ge=0, le=1_000_000)]
Nice = Annotated[WholeNumber, Field(ge=-20, le=19)]
Work = Annotated[Number, Field(ge=1e-6, le=1e12)]
Tick = Annotated[Number, Field(ge=0, le=1e12)]
Span = Annotated[WholeNumber, Field(ge=1, le=10**12)]
Gigabytes = Annotated[Number, Field(ge=0, le=1e9)]
Capacity = Annotated[Number, Field(ge=0.001, le=1e9)]
Price = Annotated[Number, Field(ge=0, le=1e12)]
Fraction = Annotated[Number, Field(ge=0, le=1), OrPercent]

_Upper = BeforeValidator(lambda text: text.strip().upper() if isinstance(text, str) else text)


class Scheduler(StrEnum):
    """How a server divides its cores.

    Attributes:
        LINUX: By the kernel's weight for each worker's nice value.
        PER_USER: Equally among users, and then as `LINUX` among one user's jobs.
        CLASSIC: In whole cores for each tick, by weight. It is simple to work out by hand.
    """

    LINUX = "linux"
    PER_USER = "per_user"
    CLASSIC = "classic"


class WhenMemoryIsFull(StrEnum):
    """What a server does when its jobs need more memory than it has.

    Attributes:
        WARN: It only marks the span of time.
        SWAP: Every job slows down, to a halt at 150% of the memory.
        REFUSE: A job waits until it fits.
        KILL: The largest job dies, and loses its work.
    """

    WARN = "warn"
    SWAP = "swap"
    REFUSE = "refuse"
    KILL = "kill"


class CostChange(Schema):
    at: Tick
    cost_per_tick: Price


SCHEDULERS = {
    "linux": _("Linux: every worker counts"),
    "per_user": _("Per user: every user counts the same"),
    "classic": _("Classic: whole cores, tick by tick"),
}
WHEN_MEMORY_IS_FULL = {
    "warn": _("Only mark it"),
    "swap": _("Swap: everyone slows down"),
    "refuse": _("Refuse: new jobs wait"),
    "kill": _("Kill the largest job"),
}


class Server(Schema):
    """A server's cores and memory, how they are divided, and what they cost.

    Attributes:
        cores: Each core does one unit of work in a tick.
        scheduler: How the cores are divided.
        memory_gb: Its memory, or None for no limit.
        when_memory_is_full: What happens when the jobs need more memory than that.
        fixed_cost: Paid once for a simulation.
        cost_per_tick: Paid until the last job ends.
        cost_changes: Later prices, each with the tick `at` which its `cost_per_tick` begins.
    """

    cores: Annotated[Cores, About(_("Cores"), _("Each does one unit of work in a tick."))]
    scheduler: Annotated[
        Scheduler, Keyword, About(_("Scheduler"), _("How the cores are divided."), SCHEDULERS)
    ] = Scheduler.LINUX
    memory_gb: Annotated[Capacity | None, About(_("Memory (GB)"), _("Empty: no limit."))] = None
    when_memory_is_full: Annotated[
        WhenMemoryIsFull, Keyword, About(_("When memory is full"), choices=WHEN_MEMORY_IS_FULL)
    ] = WhenMemoryIsFull.WARN
    fixed_cost: Annotated[Price, About(_("Fixed cost"), _("Paid once for a run."))] = 0.0
    cost_per_tick: Annotated[
        Price, About(_("Cost per tick"), _("Paid until the last job ends."))
    ] = 1.0
    cost_changes: Annotated[tuple[CostChange, ...], Field(max_length=10_000)] = ()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.memory_gb is None and self.when_memory_is_full != WhenMemoryIsFull.WARN:
            cause = _("is needed for memory to be full; give the server's memory")
            raise InputError.because(cause, "memory_gb")
        if any(first.at >= second.at for first, second in pairwise(self.cost_changes)):
            raise InputError.because(_("must be in order of time"), "cost_changes")
        return self

    def resized(self, cores: int, memory_gb: float) -> "Server":
        """Returns the server with `cores` and `memory_gb` added. They may be negative, and are not
        checked.
        """
        memory = None if self.memory_gb is None else self.memory_gb + memory_gb
        return self.model_copy(update={"cores": self.cores + cores, "memory_gb": memory})


class Actor(Schema):
    """One job: an amount of work, done by a number of workers.

    Attributes:
        name: The job's name, which is unique in its scenario.
        work: The ticks that the job would take on one core.
        workers: The processes that it starts. Each can use one core at most.
        nice: From -20 to 19. A higher value gives way to other jobs.
        start: The tick at which it arrives.
        worker_memory_gb: The memory that each worker holds.
        product_memory_gb: The size of its result, which grows as the work gets done.
        user: Jobs with the same user share that user's caps. By default it is the job's name.
        role: "A" for a heavy user or "B" for a light one. A policy can apply to one role.
        serial_fraction: The part of the work, from 0 to 1, that one worker does alone.
        overhead: The ticks that each worker after the first adds.
        work_spread: With 0.2, the work is drawn at random within a fifth either way.
        start_spread: The job arrives up to this many ticks later, drawn at random.
        on_demand: Whether it runs on the extra server that `OnDemand` offers.
        shuts_down: Whether it uses the right that `RightToShutDown` gives.
        asks_for_more: Whether it asks for the cap of `CapWithRequests` to be lifted.
        requested_time: The ticks that a `BatchQueue` plans with. By default, and at least, it is
            the job's run time with a core for each worker.
        gpus: The GPUs that it waits for, in a `BatchQueue` that counts them.
    """

    name: Annotated[Name, About(_("Name"))]
    work: Annotated[Work, About(_("Work"), _("The ticks that it would take on one core."))]
    workers: Annotated[Workers, About(_("Workers"), _("Each can use one core at most."))]
    nice: Annotated[Nice, About(_("Nice"), _("A higher value gives way to others."))] = 0
    start: Annotated[Tick, About(_("Starts at tick"))] = 0.0
    worker_memory_gb: Annotated[Gigabytes, About(_("GB per worker"))] = 0.0
    product_memory_gb: Annotated[
        Gigabytes, About(_("GB of result"), _("It grows as the work gets done."))
    ] = 0.0
    user: Annotated[
        Name | None, About(_("User"), _("Jobs of one user share that user’s caps."))
    ] = None
    role: Annotated[
        Annotated[Literal["A", "B"], _Upper] | None,
        About(
            _("Role"),
            _("A policy can single a role out."),
            {"A": _("A, heavy"), "B": _("B, light")},
        ),
    ] = None
    serial_fraction: Annotated[
        Fraction,
        About(_("Serial fraction"), _("The part, from 0 to 1, that one worker does alone.")),
    ] = 0.0
    overhead: Annotated[
        Tick, About(_("Overhead"), _("The ticks that each worker after the first adds."))
    ] = 0.0
    work_spread: Annotated[
        Number,
        Field(ge=0, le=0.99),
        About(
            _("Work varies by"), _("0.2 draws the work within a fifth either way, from the seed.")
        ),
    ] = 0.0
    start_spread: Annotated[
        Tick, About(_("Start varies by"), _("Up to this many ticks later, drawn from the seed."))
    ] = 0.0
    on_demand: Annotated[bool, About(_("Goes on demand"))] = False
    shuts_down: Annotated[bool, About(_("Shuts the server down"))] = False
    asks_for_more: Annotated[bool, About(_("Asks for its cap to be lifted"))] = False
    requested_time: Annotated[
        Work | None,
        About(_("Requested time"), _("The ticks that a batch queue plans with. Empty: exact.")),
    ] = None
    gpus: Annotated[Gpus, About(_("GPUs"), _("Only a batch queue counts them."))] = 0

    def drawn(self, chance: Callable[[], float]) -> "Actor":
        """Returns the job with its random work and start drawn.

        `chance` gives numbers from 0 to 1. It is always called twice, so that changing one job's
        spread does not change the other jobs' draws.
        """
        work = self.work * (1 + self.work_spread * (2 * chance() - 1))
        start = self.start + self.start_spread * chance()
        if not (self.work_spread or self.start_spread):
            return self
        update = {"work": work, "start": start, "work_spread": 0.0, "start_spread": 0.0}
        return self.model_copy(update=update)

    @property
    def run_time(self) -> float:
        """The ticks that the job takes with a core for each worker."""
        serial = self.serial_fraction * self.work
        return serial + self.overhead * (self.workers - 1) + (self.work - serial) / self.workers

    @property
    def owner(self) -> str:
        """The job's user. A job with no user is a user of its own."""
        return self.user or self.name
