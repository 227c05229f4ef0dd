"""Weights as a KubeSchedulerConfiguration."""

from typing import Any

import yaml

from server_sim.labs.scoring.simulation import scores
from server_sim.labs.scoring.simulation.problem import Weights

STRATEGIES = ("LeastAllocated", "MostAllocated", "RequestedToCapacityRatio")


def configuration(weights: Weights) -> str:
    """Of weights that are exportable."""
    fit = max(weights[: scores.BALANCED])
    plugins = {
        "NodeResourcesFit": fit,
        "NodeResourcesBalancedAllocation": weights[scores.BALANCED],
        "ImageLocality": weights[scores.IMAGE],
    }
    strategy: dict[str, Any] = {
        "type": STRATEGIES[weights.index(fit)],
        "resources": [{"name": name, "weight": 1} for name in ("cpu", "memory")],
    }
    if weights.index(fit) == scores.RATIO:
        shape = ((0, 0), (scores.BEST_FILL, 10), (100, 0))
        strategy["requestedToCapacityRatio"] = {
            "shape": [{"utilization": fill, "score": score} for fill, score in shape]
        }
    # To Kubernetes a weight of 0 means 1. The fit plugin still filters when its score is disabled.
    score = {
        "enabled": [{"name": name, "weight": own} for name, own in plugins.items() if own],
        "disabled": [{"name": name} for name, own in plugins.items() if not own],
    }
    profile = {
        "schedulerName": "default-scheduler",
        "percentageOfNodesToScore": 100,
        "plugins": {"score": {key: own for key, own in score.items() if own}},
        "pluginConfig": [{"name": "NodeResourcesFit", "args": {"scoringStrategy": strategy}}],
    }
    whole = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "profiles": [profile],
    }
    return yaml.safe_dump(whole, sort_keys=False)
