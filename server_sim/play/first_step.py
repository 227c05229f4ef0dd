"""Who has the cores and the memory once the users have all started. A preview shows this."""

from collections.abc import Mapping
from dataclasses import dataclass

from server_sim.engine.timeline import Timeline


@dataclass(frozen=True)
class FirstStep:
    """By user. Cores count as far as they do work, so swapping adds to `lost_cores`."""

    cores: Mapping[str, float]
    memory_gb: Mapping[str, float]
    lost_cores: float

    @classmethod
    def of(cls, timeline: Timeline) -> "FirstStep":
        bands = [band for band in timeline.bands if band.cores]
        running = [
            sum(each > 0 for each in step) for step in zip(*(b.cores for b in bands), strict=True)
        ]
        at = running.index(max(running)) if running else 0
        return cls(
            {str(band.name): round(band.cores[at], 2) for band in bands},
            {str(band.name): round(band.memory_to_gb[at], 1) for band in bands},
            round(sum(timeline.cores_lost_to_swap[at : at + 1]), 2),
        )
