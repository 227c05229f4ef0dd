"""The administrator's levers. A policy is a subclass of `Policy` with a `kind` of its own."""

from server_sim.policies.base import AnyPolicy, Policy, parse_policy, policy_kinds
from server_sim.policies.forced_nice import ForcedNice
from server_sim.policies.on_demand import OnDemand
from server_sim.policies.process_cap import ProcessCap
from server_sim.policies.reservation import Reservation
from server_sim.policies.right_to_shut_down import RightToShutDown

__all__ = [
    "AnyPolicy",
    "ForcedNice",
    "OnDemand",
    "Policy",
    "ProcessCap",
    "Reservation",
    "RightToShutDown",
    "parse_policy",
    "policy_kinds",
]
