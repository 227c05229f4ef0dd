"""A run's cores and memory over time, in steps from one event to the next."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from server_sim.engine.arrays import Floats, Indices, sum_by
from server_sim.engine.spec import Actor, Server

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
    """Sums jobs into a few bands at each step, so that its size follows the events alone."""

    def __init__(self, server: Server, actors: Sequence[Actor], work: Floats) -> None:
        self._server = server
        named = list(range(len(actors)))
        if len(actors) > MAX_BANDS:
            named = sorted(sorted(named, key=lambda job: -actors[job].work)[: MAX_BANDS - 1])
        self._labels: list[tuple[str | None, str | None]] = [
            (actors[job].name, actors[job].role) for job in named
        ]
        if len(named) < len(actors):
            self._labels.append((None, None))
        self._band = np.full(len(actors), len(named), dtype=np.intp)
        self._band[named] = range(len(named))
        self._edges = [0.0]
        self._steps: list[Floats] = []
        self._lost: list[float] = []
        self._work_left = sum_by(self._band, work, len(self._labels))

    def add(self, until: float, jobs: Indices, values: Sequence[Floats], lost: float) -> None:
        """`values` are each job's cores, its memory before and after, and the work that it did."""
        band = self._band[jobs]
        *levels, done = (sum_by(band, each, len(self._labels)) for each in values)
        before, self._work_left = self._work_left, np.maximum(self._work_left - done, 0)
        if until > self._edges[-1]:
            self._edges.append(until)
            self._steps.append(np.array([*levels, before, self._work_left]))
            self._lost.append(lost)

    def lose(self, job: int, work: float) -> None:
        self._work_left[self._band[job]] += work

    def timeline(self, outages: Sequence[tuple[float, float]]) -> Timeline:
        shape = (len(self._steps), len(_SERIES), len(self._labels))
        by_band = np.array(self._steps).reshape(shape).T.tolist()
        end = self._edges[-1]
        return Timeline(
            cores=self._server.cores,
            memory_gb=self._server.memory_gb,
            edges=self._edges,
            bands=[
                Band(name=name, role=role, **dict(zip(_SERIES, series, strict=True)))
                for (name, role), series in zip(self._labels, by_band, strict=True)
            ],
            cores_lost_to_swap=self._lost,
            outages=[(start, min(stop, end)) for start, stop in outages if start < end],
        )
