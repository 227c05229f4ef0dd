"""All that policies can ask of the engine, which knows no policy by name."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf

import numpy as np

from server_sim.engine.arrays import Flags, Indices
from server_sim.engine.records import ChangingCap
from server_sim.engine.spec import Actor, Server
from server_sim.errors import InputError
from server_sim.i18n import phrase as _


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
class QueueRules:
    """How a batch queue starts jobs. `order` is one of the constants in `records.py`."""

    backfills: bool
    order: int
    half_life: float
    time_limit: float
    gpus: float


@dataclass
class Limits:
    """What the policies ask of the engine. A policy's `restrict` is given one to write to.

    Only the attributes below and the methods from `cap_cores` to `reserve` are public. Where two
    policies set the same limit, the stricter holds.

    Attributes:
        server: The server, after the policies have reshaped it.
        period: The ticks in a period.
    """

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
    # The caps that change during a run, each with the kind of the policy that set it.
    watches: list[tuple[str, ChangingCap]] = field(default_factory=list)
    cap_values: list[float] = field(default_factory=list)
    queue: QueueRules | None = None

    def cap_cores(self, actors: Iterable[Actor], cores: float) -> None:
        """Lets the user of each of these `actors` get at most so many `cores`."""
        _lower(self.most_cores_by_user, actors, _amount("cores", cores))

    def cap_workers(self, actors: Iterable[Actor], workers: float) -> None:
        """Lets the user of each of these `actors` run at most so many `workers`."""
        whole = _amount("workers", workers, 1) // 1 if workers != inf else inf
        _lower(self.most_workers_by_user, actors, whole)

    def cap_memory(self, actors: Iterable[Actor], memory_gb: float) -> None:
        """Lets the user of each of these `actors` hold at most `memory_gb`."""
        _lower(self.most_memory_by_user, actors, _amount("memory_gb", memory_gb))

    def force_nice(self, actors: Iterable[Actor], nice: int) -> None:
        """Makes these `actors` run at a nice value of at least `nice`."""
        floors, nice = self.lowest_nice_by_actor, int(min(_amount("nice", nice, -20), 19))
        for actor in actors:
            floors[actor.name] = max(nice, floors.get(actor.name, nice))

    def reserve(self, actors: Iterable[Actor], cores: int) -> None:
        """Holds `cores` for these `actors` alone. Raises `InputError` if too few are left."""
        left = self.server.cores - sum(held.cores for held in self.reservations)
        if _amount("cores", cores) > left:
            raise InputError.because(_("more cores are reserved than the server has"))
        self.reservations.append(ReservedCores(int(cores), frozenset(a.name for a in actors)))

    def number_users(self, names: Iterable[str]) -> Indices:
        """Returns the engine's index for each of these user `names`, and numbers any new ones."""
        numbers = self.user_numbers
        return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)

    def flag_users(self, actors: Iterable[Actor]) -> Flags:
        """Returns a flag for each user: whether one of these `actors` is theirs.

        No shipped policy needs it, but release 0.1.0 offered it to plugins.
        """
        flags = np.zeros(len(self.user_numbers), np.bool_)
        flags[[self.user_numbers[actor.owner] for actor in actors]] = True
        return flags

    def nice_of(self, actor: Actor) -> int:
        """Returns the nice value that the `actor` runs at."""
        return max(actor.nice, self.lowest_nice_by_actor.get(actor.name, -20))

    def keep_values(self, values: Iterable[float]) -> tuple[int, int]:
        """Stores tiers or times for a `ChangingCap`, and returns its `first` and `end`."""
        first = len(self.cap_values)
        self.cap_values.extend(values)
        return first, len(self.cap_values)


def _amount(name: str, given: float, least: float = 0) -> float:
    """An added policy may work out anything, and the engine would take it."""
    if not given >= least:
        cause = _("must be at least %(limit)s, not %(got)s", limit=least, got=given)
        raise InputError.because(cause, name)
    return float(given)


def _lower(caps: dict[str, float], actors: Iterable[Actor], cap: float) -> None:
    for actor in actors:
        caps[actor.owner] = min(cap, caps.get(actor.owner, cap))
