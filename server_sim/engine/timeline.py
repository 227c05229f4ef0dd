"""A run's cores and memory over time, in steps from one event to the next."""

from array import array
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from server_sim.engine.arrays import Floats
from server_sim.engine.recording import BAND_WIDTH, ROW_START
from server_sim.engine.spec import Actor, Scheduler, Server

MAX_BANDS = 8
_SERIES = ("cores", "memory_from_gb", "memory_to_gb", "work_left_from", "work_left_to")


class Band(BaseModel):
    """One actor's values for each step. The band with no name sums the actors that have none."""

    name: str | None
    role: str | None
    cores: list[float]
    memory_from_gb: list[float]
    memory_to_gb: list[float]
    work_left_from: list[float]
    work_left_to: list[float]


class Timeline(BaseModel):
    """Step `i` runs from `edges[i]` to `edges[i + 1]`. Cores count as far as they do work."""

    cores: int
    memory_gb: float | None
    edges: list[float]
    bands: list[Band]
    cores_lost_to_swap: list[float]
    outages: list[tuple[float, float]]

    def thinned(self, most_steps: int) -> "Timeline":
        """Average neighbouring steps, but keep those where cores and memory peak as they are."""
        steps = len(self.edges) - 1
        if steps <= most_steps:
            return self
        edges = np.array(self.edges)
        ticks = np.diff(edges)
        totals = (
            np.sum([band.cores for band in self.bands], axis=0),
            np.sum([band.memory_to_gb for band in self.bands], axis=0),
        )
        # Each slot of time is cut at its start, and on both sides of each peak.
        slots = most_steps // (1 + 2 * len(totals))
        slot = np.minimum(edges[:-1] / edges[-1] * slots, slots - 1).astype(np.intp)
        starts = np.unique(slot, return_index=True)[1].tolist()
        peaks = [a + int(t[a:b].argmax()) for a, b in pairwise([*starts, steps]) for t in totals]
        first = np.array(sorted({*starts, *peaks, *(peak + 1 for peak in peaks)} - {steps}))
        last = np.append(first[1:], steps) - 1

        def mean(values: list[float] | Floats) -> Floats:
            return np.add.reduceat(ticks * values, first) / np.add.reduceat(ticks, first)

        def thin(band: Band) -> Band:
            before, after = np.array(band.memory_from_gb), np.array(band.memory_to_gb)
            usual = mean((before + after) / 2)
            return Band(
                name=band.name,
                role=band.role,
                cores=mean(band.cores).tolist(),
                memory_from_gb=np.where(first == last, before[first], usual).tolist(),
                memory_to_gb=np.where(first == last, after[first], usual).tolist(),
                work_left_from=[band.work_left_from[step] for step in first],
                work_left_to=[band.work_left_to[step] for step in last],
            )

        return self.model_copy(
            update={
                "edges": [*edges[first].tolist(), self.edges[-1]],
                "bands": [thin(band) for band in self.bands],
                "cores_lost_to_swap": mean(self.cores_lost_to_swap).tolist(),
            }
        )


class Recorder:
    """Collects a chart's rows. Jobs are summed into a few bands, so that only events add to it."""

    def __init__(self, server: Server, actors: Sequence[Actor]) -> None:
        self._server = server
        named = list(range(len(actors)))
        if len(actors) > MAX_BANDS:
            named = sorted(sorted(named, key=lambda job: -actors[job].work)[: MAX_BANDS - 1])
        self._labels: list[tuple[str | None, str | None]] = [
            (actors[job].name, actors[job].role) for job in named
        ]
        if len(named) < len(actors):
            self._labels.append((None, None))
        self._own_bands = {job: band for band, job in enumerate(named)}
        self.band_count = len(self._labels)
        self.row_width = ROW_START + BAND_WIDTH * self.band_count
        self.rows = array("d")

    def band_of(self, job: int) -> int:
        return self._own_bands.get(job, self.band_count - 1)

    def timeline(self, outages: Sequence[tuple[float, float]]) -> Timeline:
        edges = [0.0, *self._column(0)]
        end = edges[-1]
        bands = []
        for band, (name, role) in enumerate(self._labels):
            first = ROW_START + BAND_WIDTH * band
            series = {key: self._column(at) for at, key in enumerate(_SERIES, first)}
            bands.append(Band(name=name, role=role, **series))
        return Timeline(
            cores=self._server.cores,
            memory_gb=self._server.memory_gb,
            edges=edges,
            bands=bands,
            cores_lost_to_swap=self._column(1),
            outages=[(start, min(stop, end)) for start, stop in outages if start < end],
        )

    def spans_over_memory(self) -> list[tuple[float, float]]:
        # The classic scheduler reads memory after a tick's work.
        delay = 1 if self._server.scheduler == Scheduler.CLASSIC else 0
        spans: list[tuple[float, float]] = []
        steps = zip(pairwise([0.0, *self._column(0)]), self._column(2), strict=True)
        for (start, end), is_over in steps:
            if is_over and spans and spans[-1][1] == start:
                spans[-1] = (spans[-1][0], end)
            elif is_over:
                spans.append((start + delay, end))
        return spans

    def _column(self, at: int) -> list[float]:
        return self.rows[at :: self.row_width].tolist()
