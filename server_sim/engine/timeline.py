"""A run's cores and memory over time, in steps from one event to the next."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from server_sim.engine.arrays import Floats, Indices, sum_by
from server_sim.engine.spec import Actor, Server

MOST_BANDS = 8


class Band(BaseModel):
    """One actor's values for each step. The band with no name sums the actors that have none."""

    name: str | None
    role: str | None
    cores: list[float]
    memory_from_gb: list[float]
    memory_to_gb: list[float]


class Timeline(BaseModel):
    """Step `i` runs from `edges[i]` to `edges[i + 1]`. Cores count as far as they do work."""

    cores: int
    memory_gb: float | None
    edges: list[float]
    bands: list[Band]
    cores_lost_to_swap: list[float]
    outages: list[tuple[float, float]]

    def thinned(self, most_steps: int) -> "Timeline":
        """Merge neighbouring steps, keeping each band's work and the peaks of total memory."""
        steps = len(self.edges) - 1
        if steps <= most_steps:
            return self
        edges = np.array(self.edges)
        slot = np.minimum(edges[:-1] / edges[-1] * most_steps, most_steps - 1).astype(np.intp)
        first = np.unique(slot, return_index=True)[1]
        end = np.append(first[1:], steps)
        ticks = np.diff(edges)
        total = np.sum([band.memory_to_gb for band in self.bands], axis=0)
        fullest = [a + int(total[a:b].argmax()) for a, b in zip(first, end, strict=True)]

        def mean(values: list[float]) -> list[float]:
            means = np.add.reduceat(ticks * values, first) / np.add.reduceat(ticks, first)
            return [float(value) for value in means]

        bands = [
            Band(
                name=band.name,
                role=band.role,
                cores=mean(band.cores),
                memory_from_gb=[band.memory_from_gb[step] for step in fullest],
                memory_to_gb=[band.memory_to_gb[step] for step in fullest],
            )
            for band in self.bands
        ]
        return self.model_copy(
            update={
                "edges": [*edges[first].tolist(), self.edges[-1]],
                "bands": bands,
                "cores_lost_to_swap": mean(self.cores_lost_to_swap),
            }
        )


class Recorder:
    """Sums jobs into a few bands at each step, so that its size follows the events alone."""

    def __init__(self, server: Server, actors: Sequence[Actor]) -> None:
        self._server = server
        named = list(range(len(actors)))
        if len(actors) > MOST_BANDS:
            named = sorted(sorted(named, key=lambda job: -actors[job].work)[: MOST_BANDS - 1])
        self._labels: list[tuple[str | None, str | None]] = [
            (actors[job].name, actors[job].role) for job in named
        ]
        if len(named) < len(actors):
            self._labels.append((None, None))
        self._band = np.full(len(actors), len(named), dtype=np.intp)
        self._band[named] = range(len(named))
        self._edges = [0.0]
        self._steps: list[list[Floats]] = []
        self._lost: list[float] = []

    def add(
        self, until: float, jobs: Indices, values: tuple[Floats, Floats, Floats], lost: float
    ) -> None:
        """`values` are each job's cores, and its memory before and after."""
        if until > self._edges[-1]:
            band = self._band[jobs]
            self._edges.append(until)
            self._steps.append([sum_by(band, each, len(self._labels)) for each in values])
            self._lost.append(lost)

    def timeline(self, outages: Sequence[tuple[float, float]]) -> Timeline:
        by_band = np.array(self._steps).reshape(len(self._steps), 3, len(self._labels)).T.tolist()
        end = self._edges[-1]
        return Timeline(
            cores=self._server.cores,
            memory_gb=self._server.memory_gb,
            edges=self._edges,
            bands=[
                Band(name=name, role=role, cores=cores, memory_from_gb=before, memory_to_gb=after)
                for (name, role), (cores, before, after) in zip(self._labels, by_band, strict=True)
            ],
            cores_lost_to_swap=self._lost,
            outages=[(start, min(stop, end)) for start, stop in outages if start < end],
        )
