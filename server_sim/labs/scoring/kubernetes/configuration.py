"""Weights as a KubeSchedulerConfiguration, and the scripts that give it to a kubeadm cluster."""

from shlex import quote
from typing import Any

import yaml

from server_sim.labs.scoring.simulation import scores
from server_sim.labs.scoring.simulation.problem import Weights
from server_sim.traces import scripts_for

STRATEGIES = ("LeastAllocated", "MostAllocated", "RequestedToCapacityRatio")
# The first version with this form of file, and the last before BalancedAllocation's score changed.
FIRST_VERSION, LAST_VERSION = 25, 35

_HEADING = f"""\
# For Kubernetes 1.{FIRST_VERSION} to 1.{LAST_VERSION}. Later ones score balance differently.
# The kubeconfig is where kubeadm puts it. With --config, the scheduler ignores --kubeconfig.
"""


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
        "clientConnection": {"kubeconfig": "/etc/kubernetes/scheduler.conf"},
        "profiles": [profile],
    }
    return _HEADING + yaml.safe_dump(whole, sort_keys=False)


def scripts_with(content: str) -> dict[str, str]:
    """Apply, Verify and Undo, for a configuration with this `content`."""
    return scripts_for(
        "kubernetes",
        ["manifest=/etc/kubernetes/manifests/kube-scheduler.yaml", f"weights={quote(content)}"],
        [
            "need_kubeadm",
            f"check_version {FIRST_VERSION} {LAST_VERSION}",
            'use_configuration "$weights"',
        ],
        ["need_kubeadm", "measure_scheduler"],
    )
