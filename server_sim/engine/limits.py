from dataclasses import dataclass, field

from server_sim.engine.spec import Server


@dataclass(frozen=True)
class ReservedCores:
    cores: int
    actors: frozenset[str]


@dataclass
class Limits:
    """All that policies can ask of the engine, which knows no policy by name."""

    period: int
    lowest_nice_by_actor: dict[str, int] = field(default_factory=dict)
    most_workers_by_user: dict[str, int] = field(default_factory=dict)
    reservations: list[ReservedCores] = field(default_factory=list)
    extra_server_by_actor: dict[str, Server] = field(default_factory=dict)
    outages: set[tuple[float, float]] = field(default_factory=set)
