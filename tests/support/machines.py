"""Samples of a machine, and what a site has made of them."""

from games.machines.receiving import Batch
from games.machines.sources import Stored
from server_sim.machines.sample import Sample


def sample_of(*uses, cores=32, memory_gb=128, seconds=5, **more):
    """Each use is a user, their workers and their cores, and then perhaps their GB and nice."""
    keys = ("user", "workers", "cores", "memory_gb", "nice")
    listed = [{"memory_gb": 0, **dict(zip(keys, use, strict=False))} for use in uses]
    known = {
        "idle_cores": cores - sum(use["cores"] for use in listed),
        "available_gb": memory_gb - sum(use["memory_gb"] for use in listed),
        "sharing": "workers",
    }
    return Sample(seconds=seconds, cores=cores, memory_gb=memory_gb, uses=listed, **known | more)


def batch_of(samples, first=1, stream="one", age=0):
    """The samples follow one another, and the last ended `age` seconds ago."""
    numbered = []
    for number, sample in reversed(list(enumerate(samples, start=first))):
        numbered.insert(0, {"number": number, "age": age, "sample": sample})
        age += sample.seconds
    return Batch(stream=stream, samples=numbered)


def seen(machine):
    """As its owner sees it now."""
    machine.refresh_from_db()
    return Stored(machine, is_own=True)


def seconds_sampled(machine):
    history, _step = seen(machine).history(0, 1e10)
    return float(history.frames["seconds"].sum())
