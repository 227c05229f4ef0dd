"""A server, its actors and its policies: everything that one simulation needs."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from server_sim.documents import read_document
from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Server, Span
from server_sim.errors import InputError, Problem
from server_sim.policies import AnyPolicy, OnDemand, Policy, Reservation, RightToShutDown
from server_sim.schema import FirstVersion, Name, Schema
from server_sim.text import phrase as _

MOST_ACTORS = 10_000
MOST_POLICIES = 100


class Scenario(Schema):
    version: FirstVersion = 1
    name: Name | None = None
    server: Server
    actors: Annotated[tuple[Actor, ...], Field(min_length=1, max_length=MOST_ACTORS)]
    policies: Annotated[tuple[AnyPolicy, ...], Field(max_length=MOST_POLICIES)] = ()
    ticks: Span | None = None
    period: Span = 100

    def limits(self) -> Limits:
        limits = Limits(self.period)
        for policy in self.policies:
            policy.restrict(limits, [actor for actor in self.actors if policy.covers(actor)])
        return limits

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if problems := [*self._actor_problems(), *self._policy_problems()]:
            raise InputError(problems)
        return self

    def _actor_problems(self) -> Iterator[Problem]:
        names = set()
        for index, actor in enumerate(self.actors):
            if actor.name in names:
                cause = _("another actor is also called “%(name)s”", name=actor.name)
                yield Problem(cause, ("actors", index, "name"))
            names.add(actor.name)
            if actor.on_demand and self._count_covering(OnDemand, actor) != 1:
                cause = _("needs exactly one on_demand policy that applies to this actor")
                yield Problem(cause, ("actors", index, "on_demand"))
            if actor.shuts_down and not self._count_covering(RightToShutDown, actor):
                cause = _("needs a right_to_shut_down policy that applies to this actor")
                yield Problem(cause, ("actors", index, "shuts_down"))

    def _count_covering(self, kind: type[Policy], actor: Actor) -> int:
        return sum(policy.covers(actor) and isinstance(policy, kind) for policy in self.policies)

    def _policy_problems(self) -> Iterator[Problem]:
        for index, policy in enumerate(self.policies):
            # A role may be absent, as B is when idle. An absent user is a slip of the pen.
            if policy.applies_to not in ("A", "B") and not any(map(policy.covers, self.actors)):
                cause = _("no actor has the user or role “%(name)s”", name=policy.applies_to)
                yield Problem(cause, ("policies", index, "applies_to"))
        reserved = sum(p.cores for p in self.policies if isinstance(p, Reservation))
        if reserved > self.server.cores:
            cause = _(
                "%(reserved)s cores are reserved, but the server has only %(cores)s",
                reserved=reserved,
                cores=self.server.cores,
            )
            yield Problem(cause, ("policies",))


def load_scenario(path: str | os.PathLike[str]) -> Scenario:
    """Read a JSON, YAML or TOML file. Raises `InputError`."""
    return Scenario.parse(read_document(Path(path)))
