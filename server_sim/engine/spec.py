"""What a server has, and what its actors ask of it."""

import math
from enum import StrEnum
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from server_sim.errors import InputError
from server_sim.schema import Keyword, Name, Number, Schema, WholeNumber
from server_sim.text import phrase as _

Cores = Annotated[WholeNumber, Field(ge=1, le=1_000_000)]
Workers = Annotated[WholeNumber, Field(ge=1, le=10_000_000)]
Nice = Annotated[WholeNumber, Field(ge=-20, le=19)]
Work = Annotated[Number, Field(ge=1e-6, le=1e12)]
Tick = Annotated[Number, Field(ge=0, le=1e12)]
Span = Annotated[WholeNumber, Field(ge=1, le=10**12)]
Gigabytes = Annotated[Number, Field(ge=0, le=1e9)]
Capacity = Annotated[Number, Field(ge=0.001, le=1e9)]
Price = Annotated[Number, Field(ge=0, le=1e12)]
Fraction = Annotated[Number, Field(ge=0, le=1)]

_Upper = BeforeValidator(lambda text: text.strip().upper() if isinstance(text, str) else text)


class Scheduler(StrEnum):
    LINUX = "linux"
    PER_USER = "per_user"
    CLASSIC = "classic"


class WhenMemoryIsFull(StrEnum):
    WARN = "warn"
    SWAP = "swap"
    REFUSE = "refuse"
    KILL = "kill"


class CostChange(Schema):
    at: Tick
    cost_per_tick: Price


class Server(Schema):
    cores: Cores
    scheduler: Annotated[Scheduler, Keyword] = Scheduler.LINUX
    memory_gb: Capacity | None = None
    when_memory_is_full: Annotated[WhenMemoryIsFull, Keyword] = WhenMemoryIsFull.WARN
    fixed_cost: Price = 0.0
    cost_per_tick: Price = 1.0
    cost_changes: Annotated[tuple[CostChange, ...], Field(max_length=10_000)] = ()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.memory_gb is None and self.when_memory_is_full != WhenMemoryIsFull.WARN:
            cause = _("is needed for memory to be full; give the server's memory")
            raise InputError.because(cause, "memory_gb")
        if any(first.at >= second.at for first, second in pairwise(self.cost_changes)):
            raise InputError.because(_("must be in order of time"), "cost_changes")
        return self

    def cost_of(self, ticks: float) -> float:
        starts = [0.0, *(change.at for change in self.cost_changes), math.inf]
        prices = [self.cost_per_tick, *(change.cost_per_tick for change in self.cost_changes)]
        return self.fixed_cost + sum(
            price * (min(end, ticks) - min(start, ticks))
            for price, (start, end) in zip(prices, pairwise(starts), strict=True)
        )


class Actor(Schema):
    name: Name
    work: Work
    workers: Workers
    nice: Nice = 0
    start: Tick = 0.0
    worker_memory_gb: Gigabytes = 0.0
    product_memory_gb: Gigabytes = 0.0
    user: Name | None = None
    role: Annotated[Literal["A", "B"], _Upper] | None = None
    serial_fraction: Fraction = 0.0
    overhead: Tick = 0.0
    on_demand: bool = False
    shuts_down: bool = False

    @property
    def owner(self) -> str:
        """An actor with no user is a user of its own."""
        return self.user or self.name
