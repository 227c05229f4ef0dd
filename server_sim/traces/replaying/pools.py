"""The pools of nodes that a log's jobs wait for. Each has a queue of its own."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from server_sim.engine.arrays import Flags, Floats
from server_sim.traces.log import Log, in_use
from server_sim.traces.setup import PartitionSize

# Unlike Slurm's partitions, their queues usually share the same nodes.
_WITH_SHARED_NODES = ("pbs", "grid_engine", "lsf")


class Pool(BaseModel, frozen=True):
    """With no `partitions`, it is the whole cluster. A guess is the most in use at once."""

    partitions: tuple[str, ...]
    cores: int
    gpus: int
    is_a_guess: bool

    @property
    def name(self) -> str:
        return ",".join(self.partitions)

    def jobs_in(self, log: Log) -> Flags:
        return _jobs_in(log, self.partitions)


def pools_of(
    log: Log, sizes: Sequence[PartitionSize] = (), cores: int | None = None, gpus: int | None = None
) -> list[Pool]:
    """The busiest first. A number of `cores` with no `sizes` makes the cluster one pool."""
    account = log.account
    stated = cores or (account.cores if account.cores_from == "file" else None)
    own = [[n for n in log.partitions if n.casefold() in map(str.casefold, s.names)] for s in sizes]
    if log.partitions == ("",) and not stated:
        stated = sum(size.cores or 0 for size in sizes) or None
        gpus = gpus or sum(size.gpus or 0 for size in sizes) or None
    is_one = stated or gpus or len(log.partitions) == 1 or account.format in _WITH_SHARED_NODES
    if is_one and not any(own):
        whole = _sized(log, (), stated or account.cores, gpus)
        return [whole.model_copy(update={"is_a_guess": not stated})]
    pools, taken = [], set[str]()
    for names, size in zip(own, sizes, strict=True):
        if left := tuple(name for name in names if name not in taken):
            pools.append(_sized(log, left, size.cores, size.gpus))
            taken.update(left)
    pools += [_sized(log, (name,), None, None) for name in log.partitions if name not in taken]
    return sorted(pools, key=lambda pool: -log.work[pool.jobs_in(log)].sum())


def most_in_use(log: Log, jobs: Flags, amount: Floats) -> int:
    """At once, in the log itself."""
    start = (log.submit + log.wait)[jobs]
    held, lasting = in_use(start, log.runtime[jobs], amount[jobs])
    return math.ceil(float(held[lasting > 0].max(initial=amount[jobs].max(initial=0))) - 1e-6)


def _jobs_in(log: Log, partitions: tuple[str, ...]) -> Flags:
    is_own = [not partitions or name in partitions for name in log.partitions]
    return np.asarray(np.array(is_own)[log.partition])


def _sized(log: Log, partitions: tuple[str, ...], cores: int | None, gpus: int | None) -> Pool:
    jobs = _jobs_in(log, partitions)
    return Pool(
        partitions=partitions,
        cores=cores or max(most_in_use(log, jobs, log.cores), 1),
        gpus=gpus or (most_in_use(log, jobs, log.gpus) if log.gpus[jobs].any() else 0),
        is_a_guess=not cores,
    )
