"""A node's scores for a pod, from 0 to 100. The first five are those of Kubernetes 1.32.

`cpu` and `memory` are what is requested on the node, with the new pod. Divisions truncate.
"""

NAMES = ("least", "most", "ratio", "balanced", "image", "edge", "data", "capability")
LEAST, MOST, RATIO, BALANCED, IMAGE, EDGE, DATA, CAPABILITY = range(len(NAMES))
HEAVIEST = 100
EQUAL = (1,) * len(NAMES)
KUBERNETES = tuple(int(at in (LEAST, BALANCED, IMAGE)) for at in range(len(NAMES)))

# RequestedToCapacityRatio's shape: it likes a node that is this many per cent full.
BEST_FILL = 60
SMALLEST_IMAGE, MAX_IMAGE = 23, 1000


def least_allocated(cpu: int, memory: int, all_cpu: int, all_memory: int) -> int:
    return (100 * (all_cpu - cpu) // all_cpu + 100 * (all_memory - memory) // all_memory) // 2


def most_allocated(cpu: int, memory: int, all_cpu: int, all_memory: int) -> int:
    return (100 * cpu // all_cpu + 100 * memory // all_memory) // 2


def requested_to_capacity_ratio(cpu: int, memory: int, all_cpu: int, all_memory: int) -> int:
    one, other = _shaped(100 * cpu // all_cpu), _shaped(100 * memory // all_memory)
    # Kubernetes leaves a resource that scores 0 out of the mean, and rounds half up.
    return (one + other + 1) // 2 if one and other else one + other


def balanced_allocation(cpu: int, memory: int, all_cpu: int, all_memory: int) -> int:
    return int((1 - abs((cpu / all_cpu - memory / all_memory) / 2)) * 100)


def image_locality(cached_mib: float, share_of_nodes: float, containers: int) -> int:
    most = MAX_IMAGE * containers
    size = min(max(cached_mib * share_of_nodes, SMALLEST_IMAGE), most)
    return int(100 * (size - SMALLEST_IMAGE) / (most - SMALLEST_IMAGE))


def edge_locality(site: int, callers_site: int) -> int:
    """Site 0 is the cloud."""
    return 0 if site == 0 else 100 if site == callers_site else 50


def data_proximity(speed: float, fastest: float) -> int:
    """Of the link to the pod's data, against that from its own site."""
    return int(100 * speed / fastest)


def _shaped(fill: int) -> int:
    if fill <= BEST_FILL:
        return 100 * fill // BEST_FILL
    return 100 - 100 * (fill - BEST_FILL) // (100 - BEST_FILL)
