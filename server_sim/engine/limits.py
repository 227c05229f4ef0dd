"""All that policies can ask of the engine, which knows no policy by name."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from server_sim.engine.arrays import Flags, Floats, Indices
from server_sim.engine.spec import Actor, Server


@dataclass(frozen=True)
class ReservedCores:
    cores: int
    actors: frozenset[str]


@dataclass(frozen=True)
class Penalty:
    """Where a user stands with one kind of policy, to carry from one round to the next."""

    kind: str
    user: str
    cores: float
    tier: int = 1
    is_over: bool = False
    for_ticks: float = 0.0


@dataclass(frozen=True)
class Demand:
    """For each running job: its user's number, and the workers of all that user's jobs."""

    user: Indices
    workers_of_user: Floats
    total_workers: float
    users_present: int


class Watch(Protocol):
    """Caps on cores that change during a run."""

    def caps(self, now: float, demand: Demand) -> tuple[Floats, float]:
        """The cap on each running job's user, and until when it holds if demand does."""

    def penalties(self, now: float) -> Iterable[Penalty]: ...


@dataclass
class Limits:
    server: Server
    period: int
    earlier_penalties: tuple[Penalty, ...] = ()
    user_numbers: dict[str, int] = field(default_factory=dict)
    lowest_nice_by_actor: dict[str, int] = field(default_factory=dict)
    most_workers_by_user: dict[str, float] = field(default_factory=dict)
    most_cores_by_user: dict[str, float] = field(default_factory=dict)
    most_memory_by_user: dict[str, float] = field(default_factory=dict)
    reservations: list[ReservedCores] = field(default_factory=list)
    extra_server_by_actor: dict[str, Server] = field(default_factory=dict)
    outages: set[tuple[float, float]] = field(default_factory=set)
    watches: list[Watch] = field(default_factory=list)

    def number_users(self, names: Iterable[str]) -> Indices:
        numbers = self.user_numbers
        return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)

    def flag_users(self, actors: Iterable[Actor]) -> Flags:
        flags = np.zeros(len(self.user_numbers), np.bool_)
        flags[[self.user_numbers[actor.owner] for actor in actors]] = True
        return flags


def lower(caps: dict[str, float], actors: Iterable[Actor], cap: float) -> None:
    """Of several caps on one user, the lowest holds."""
    for actor in actors:
        caps[actor.owner] = min(cap, caps.get(actor.owner, cap))
