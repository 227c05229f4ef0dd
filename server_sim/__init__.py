"""A simulated shared server.

The names listed here, and in `policies`, `bots`, `theory`, `lessons`, `traces`, `machines` and
`labs`, are the public API. Every other module is internal and may change between releases.
"""

from server_sim.engine.machine import Status
from server_sim.engine.spec import Actor, Scheduler, Server, WhenMemoryIsFull
from server_sim.errors import InputError
from server_sim.results import ActorResult, Result
from server_sim.scaling import ScalingPoint, scaling_curve
from server_sim.scenario import Scenario, load_scenario
from server_sim.simulation import simulate
from server_sim.sweeps import Axis, Sweep, SweepPoint, SweepPoints, sweep

__all__ = [
    "Actor",
    "ActorResult",
    "Axis",
    "InputError",
    "Result",
    "ScalingPoint",
    "Scenario",
    "Scheduler",
    "Server",
    "Status",
    "Sweep",
    "SweepPoint",
    "SweepPoints",
    "WhenMemoryIsFull",
    "load_scenario",
    "scaling_curve",
    "simulate",
    "sweep",
]
