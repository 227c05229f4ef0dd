"""Policies together: what they make of a server, and where they contradict each other."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Server
from server_sim.errors import InputError, Problem
from server_sim.i18n import phrase as _
from server_sim.policies import Policy, parse_policy, policy_kinds
from server_sim.policies.base import failure_of
from server_sim.schema import FirstVersion, Schema

MAX_POLICIES = 100

AnyPolicy = Annotated[
    SerializeAsAny[Policy],
    BeforeValidator(
        parse_policy, json_schema_input_type=reduce(or_, policy_kinds(in_real_time=True).values())
    ),
]
Policies = Annotated[tuple[AnyPolicy, ...], Field(max_length=MAX_POLICIES)]


class PolicySet(Schema):
    """Policies that go together on any server."""

    version: FirstVersion = 1
    policies: Annotated[Policies, Field(min_length=1)]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if problems := list(contradictions(self.policies)):
            raise InputError(problems)
        return self


def reshaped(server: Server, policies: Sequence[Policy]) -> Server:
    for policy in policies:
        try:
            server = Server.given(policy.reshape(server))
        except Exception as error:
            raise failure_of(policy, error) from error
    return server


def impose(policy: Policy, limits: Limits, actors: Iterable[Actor]) -> None:
    try:
        policy.restrict(limits, list(filter(policy.covers, actors)))
    except Exception as error:
        raise failure_of(policy, error) from error


def contradictions(
    policies: Sequence[Policy], server: Server | None = None, *, in_real_time: bool = False
) -> Iterator[Problem]:
    """What cannot be simulated."""
    server = server and reshaped(server, policies)
    for index, policy in enumerate(policies):
        if policy.needs_real_time and not in_real_time:
            cause = _("an autopilot works only in a game in real time")
            yield Problem(cause, ("policies", index, "kind"))
        rivals = (other for other in policies[:index] if other.kind == policy.kind)
        if policy.is_exclusive and any(map(policy.overlaps, rivals)):
            cause = _("another policy of this kind already applies to the same users")
            yield Problem(cause, ("policies", index, "applies_to"))
        if reason := policy.why_not_with([*policies[:index], *policies[index + 1 :]], server):
            yield Problem(reason, ("policies", index))
    if server is None:
        return
    reserved = sum(policy.count_reserved_cores() for policy in policies)
    if server.cores < 1 or (server.memory_gb is not None and server.memory_gb < 0.001):
        yield Problem(_("all of the server’s cores or memory would be sold"), ("policies",))
    elif reserved > server.cores:
        cause = _(
            "%(reserved)s cores are reserved, but the server has only %(cores)s",
            reserved=reserved,
            cores=server.cores,
        )
        yield Problem(cause, ("policies",))


def cautions(policies: Sequence[Policy], server: Server | None = None) -> Iterator[Problem]:
    """What can be simulated, but defeats its own purpose."""
    server = server and reshaped(server, policies)
    for index, policy in enumerate(policies):
        if cause := policy.caution([*policies[:index], *policies[index + 1 :]], server):
            yield Problem(cause, ("policies", index))
