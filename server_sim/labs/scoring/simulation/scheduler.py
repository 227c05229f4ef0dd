"""Filter the nodes, and then take the one with the highest weighted sum of scores."""

from typing import Any, NamedTuple

from server_sim.engine.arrays import Floats, Indices
from server_sim.labs.scoring.simulation import scores
from server_sim.labs.scoring.simulation.scenario import NOWHERE, Records, Scenario


class Cluster(NamedTuple):
    """`requested` is like the nodes. `image_at` is when a node has each image, perhaps never."""

    requested: Records
    image_at: Floats
    weights: Indices


def fits(s: Scenario, cluster: Cluster, function: Any, at: int) -> bool:
    node, used = s.nodes[at], cluster.requested[at]
    return bool(
        used["cpu"] + function["cpu"] <= node["cpu"]
        and used["memory"] + function["memory"] <= node["memory"]
        and used["pods"] < node["pods"]
        and s.allowed[function["rule"], at]
        and (not function["needs_gpu"] or has_gpu_for(s, cluster, function, at))
    )


def has_gpu_for(s: Scenario, cluster: Cluster, function: Any, at: int) -> bool:
    return bool(0 < function["gpu"] <= s.nodes[at]["gpu"] - cluster.requested[at]["gpu"])


def best_node(s: Scenario, cluster: Cluster, function: Any, now: float, tie_break: int) -> int:
    """Kubernetes breaks ties at random. Here `tie_break` says at which node the search begins."""
    count, holders = len(s.nodes), 0
    for at in range(count):
        holders += cluster.image_at[at, function["image"]] <= now
    share = holders / count
    image = scores.image_locality(s.image_sizes[function["image"]], share, function["containers"])
    best, highest, at = NOWHERE, -1, tie_break % count
    for _step in range(count):
        at = at + 1 if at + 1 < count else 0
        if fits(s, cluster, function, at):
            has_image = cluster.image_at[at, function["image"]] <= now
            total = (
                _total(s, cluster, function, at) + has_image * cluster.weights[scores.IMAGE] * image
            )
            if total > highest:
                best, highest = at, total
    return best


def _total(s: Scenario, cluster: Cluster, function: Any, at: int) -> int:
    """Of all scores but the image's."""
    node, used, weights = s.nodes[at], cluster.requested[at], cluster.weights
    cpu, memory = used["cpu"] + function["cpu"], used["memory"] + function["memory"]
    amounts = (cpu, memory, node["cpu"], node["memory"])
    total: int = (
        weights[scores.LEAST] * scores.least_allocated(*amounts)
        + weights[scores.MOST] * scores.most_allocated(*amounts)
        + weights[scores.RATIO] * scores.requested_to_capacity_ratio(*amounts)
        + weights[scores.BALANCED] * scores.balanced_allocation(*amounts)
        + weights[scores.EDGE] * scores.edge_locality(node["site"], function["site"])
        + weights[scores.CAPABILITY] * 100 * has_gpu_for(s, cluster, function, at)
    )
    if function["data"] > 0:
        links = s.speeds[function["data_site"]]
        nearness = scores.data_proximity(links[node["site"]], links[function["data_site"]])
        total += weights[scores.DATA] * nearness
    return total
