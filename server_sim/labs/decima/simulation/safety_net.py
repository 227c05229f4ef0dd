"""The safety net: a plain rule takes over from the network while the cluster is in trouble."""

from typing import NamedTuple

from server_sim.labs.decima.simulation.cluster import Cluster
from server_sim.labs.decima.simulation.heuristics import SRPT_CAP, Heuristic


class SafetyNet(NamedTuple):
    """It takes over above `most_jobs` or `oldest_seconds`, and lets go below half of both."""

    most_jobs: float = 8.0
    oldest_seconds: float = 600.0
    fallback: Heuristic = Heuristic(SRPT_CAP, 32.0)


NO_NET = SafetyNet(float("inf"), float("inf"))


def is_needed(c: Cluster, net: SafetyNet, has_taken_over: bool) -> bool:
    clock, part = c.clock[0], 0.5 if has_taken_over else 1.0
    age = (clock["now"] - c.jobs[clock["oldest"]]["arrival"]) / clock["unit"]
    backlog = clock["arrived"] - clock["finished"]
    return bool(backlog > part * net.most_jobs or age > part * net.oldest_seconds)
