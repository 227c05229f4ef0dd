"""The administrator's levers. A policy is a subclass of `Policy` with a `kind` of its own."""

# Forms offer the kinds in this order.
# isort: off
from server_sim.engine.limits import Limits
from server_sim.policies.base import Policy, parse_policy, policy_kinds
from server_sim.policies.fair_share import FairShare
from server_sim.policies.forced_nice import ForcedNice
from server_sim.policies.process_cap import ProcessCap
from server_sim.policies.core_cap import CoreCap
from server_sim.policies.cap_with_requests import CapWithRequests
from server_sim.policies.memory_cap import MemoryCap
from server_sim.policies.reservation import Reservation
from server_sim.policies.on_demand import OnDemand
from server_sim.policies.more_capacity import MoreCapacity
from server_sim.policies.overload_penalty import OverloadPenalty
from server_sim.policies.escalating_penalty import EscalatingPenalty
from server_sim.policies.right_to_shut_down import RightToShutDown
from server_sim.policies.batch_queue import BatchQueue
from server_sim.policies.autopilot import Autopilot

__all__ = [
    "Autopilot",
    "BatchQueue",
    "CapWithRequests",
    "CoreCap",
    "EscalatingPenalty",
    "FairShare",
    "ForcedNice",
    "Limits",
    "MemoryCap",
    "MoreCapacity",
    "OnDemand",
    "OverloadPenalty",
    "Policy",
    "ProcessCap",
    "Reservation",
    "RightToShutDown",
    "parse_policy",
    "policy_kinds",
]
