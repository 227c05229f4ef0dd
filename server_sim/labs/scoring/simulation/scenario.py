"""A cluster and its workload, as arrays that compiled code can read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from server_sim.engine.arrays import Flags, Floats
from server_sim.labs.record_dtype import record_dtype

Records = NDArray[Any]
CLOUD, NOWHERE = 0, -1


# `cpu` and `gpu` are in thousandths and `memory` in MiB. A slowness is a time over a Xeon core's.
NODE = record_dtype("kind site cpu memory gpu pods", "slowness gpu_slowness pull_speed")
# It takes its `gpu` where that is free, and runs without it elsewhere unless it `needs_gpu`.
FUNCTION = record_dtype(
    "kind cpu memory gpu needs_gpu image containers rule site data_site", "start payload data"
)
REQUEST = record_dtype("function", "time work")
# What became of a request: the pod's node, and the seconds of each part of its time.
SERVED = record_dtype("node pod", "waiting moving running")
POD = record_dtype("function node gpu below doing", "due placed ready removed")


class Scenario(NamedTuple):
    """`cached` is by node and image, `allowed` by a function's rule and node, `speeds` by sites.

    Sizes are in MiB, and speeds in MiB a second. A request that has waited out its `patience` is
    lost. If `is_run_counted` is false, only the time until a request starts is measured.
    """

    nodes: Records
    functions: Records
    requests: Records
    image_sizes: Floats
    cached: Flags
    allowed: Flags
    speeds: Floats
    keep_warm: float = 20.0
    patience: float = 60.0
    contention: float = 1.0
    is_run_counted: bool = True


def times_of(scenario: Scenario, served: Records) -> Floats:
    """A lost request counts as twice the patience, so that losing one never pays."""
    is_lost = served["node"] == NOWHERE
    times: Floats = np.where(is_lost, 2 * scenario.patience, served["waiting"])
    if scenario.is_run_counted:
        times += np.where(is_lost, scenario.requests["work"], served["moving"] + served["running"])
    return times
