"""A generated cluster as kubectl would print it, for a first try."""

import json
from datetime import UTC, datetime, timedelta

from server_sim.labs.outcome import seeded_rng

# How many there are, and their cores, GiB and GPUs.
NODES = ((10, 16, 64, 0), (6, 8, 16, 0), (4, 32, 256, 4))
# Its share of the pods, what it requests, its image's MB, and the median minutes that it runs.
PODS = {
    "web": (0.45, {"cpu": "500m", "memory": "512Mi"}, 120, 60),
    "worker": (0.35, {"cpu": "2", "memory": "6Gi"}, 600, 25),
    "report": (0.1, {"cpu": "12", "memory": "40Gi"}, 900, 20),
    "training": (0.1, {"cpu": "6", "memory": "48Gi", "nvidia.com/gpu": "1"}, 4000, 40),
}
POD_COUNT, HOURS = 900, 6


def cluster_file() -> bytes:
    rng, items, morning = (
        seeded_rng("test", 0, 8),
        list[object](),
        datetime(2026, 1, 5, 8, tzinfo=UTC),
    )
    for at, (cores, gib, gpus) in enumerate(own for count, *own in NODES for _each in range(count)):
        images = [
            {"names": [f"example.org/{name}:1"], "sizeBytes": own[2] * 10**6}
            for name, own in PODS.items()
            if rng.random() < 0.4
        ]
        offered = {
            "cpu": str(cores),
            "memory": f"{gib}Gi",
            "nvidia.com/gpu": str(gpus),
            "pods": "110",
        }
        items.append(
            {
                "kind": "Node",
                "metadata": {"name": f"node-{at + 1}"},
                "status": {"allocatable": offered, "images": images},
            }
        )
    names = rng.choice(list(PODS), POD_COUNT, p=[own[0] for own in PODS.values()])
    for at, (name, hour) in enumerate(
        zip(names, sorted(rng.uniform(0, HOURS, POD_COUNT)), strict=True)
    ):
        _share, requests, _size, minutes = PODS[name]
        moments = (
            morning + timedelta(hours=hour, minutes=own)
            for own in (0, minutes * rng.lognormal(0, 0.6))
        )
        start, end = (f"{each:%Y-%m-%dT%H:%M:%SZ}" for each in moments)
        items.append(
            {
                "kind": "Pod",
                "metadata": {"name": f"{name}-{at + 1}", "creationTimestamp": start},
                "spec": {
                    "containers": [
                        {"image": f"example.org/{name}:1", "resources": {"requests": requests}}
                    ]
                },
                "status": {
                    "phase": "Succeeded",
                    "startTime": start,
                    "containerStatuses": [{"state": {"terminated": {"finishedAt": end}}}],
                },
            }
        )
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items}).encode()
