"""Who has the cores and the memory when a round begins. A still picture of the round shows this."""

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
        return cls(
            {str(band.name): round(band.cores[0], 2) for band in bands},
            {str(band.name): round(band.memory_to_gb[0], 1) for band in bands},
            round(sum(timeline.cores_lost_to_swap[:1]), 2),
        )
