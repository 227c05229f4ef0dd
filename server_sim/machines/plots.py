"""A span of a machine's history, summed up for its plots."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from server_sim.machines.history import History

MOST_STEPS = 240
MOST_USERS = 7
# Samples further apart than this, and than a tenth of a step, have a silence between them.
SHORTEST_SILENCE = 10


class Layer(BaseModel):
    """A mean for each step. With no `name`, it is all the users who have no layer of their own."""

    name: str | None
    cores: list[float]
    memory_gb: list[float]


class Plots(BaseModel):
    """Times are seconds since 1970. In a silence nothing is known, and so there is no step."""

    start: float
    end: float
    step: float
    step_starts: list[float]
    step_ends: list[float]
    silences: list[tuple[float, float]]
    cores: list[float]
    memory_gb: list[float]
    used_gb: list[float]
    layers: list[Layer]


def plots_of(history: History, names: Sequence[str], start: float, end: float) -> Plots:
    history, step = history.between(start, end), (end - start) / MOST_STEPS
    frames, step_of = history.frames_thinned(step)
    entries, seconds = history.entries, history.seconds_of_entries
    users, steps = entries["user"].astype(np.intp), step_of[entries["frame"]]
    # For each user and each step.
    cores, memory = (
        np.bincount(users * len(frames) + steps, entries[key] * seconds, len(names) * len(frames))
        .reshape(len(names), len(frames))
        .astype(np.float64)
        / frames["seconds"]
        for key in ("cores", "memory_gb")
    )
    size = np.fmax(cores / frames["cores"], memory / frames["memory_gb"]) @ frames["seconds"]
    ranked = [int(user) for user in np.argsort(-size, kind="stable") if size[user] > 0]
    shown, rest = ranked[:MOST_USERS], ranked[MOST_USERS:]
    groups = [*((names[user], [user]) for user in shown), *([(None, rest)] if rest else [])]
    # With the two ends of the span, so that a silence there is found too.
    begins, ends = [*frames["start"].tolist(), end], [start, *frames["end"].tolist()]
    pauses = zip(np.maximum.accumulate(ends).tolist(), begins, strict=True)
    return Plots(
        start=start,
        end=end,
        step=step,
        step_starts=frames["start"].round(1).tolist(),
        step_ends=frames["end"].round(1).tolist(),
        silences=[(a, b) for a, b in pauses if b - a > max(SHORTEST_SILENCE, step / 10)],
        **{key: _rounded(frames[key]) for key in ("cores", "memory_gb", "used_gb")},
        layers=[
            Layer(
                name=name, cores=_rounded(cores[own].sum(0)), memory_gb=_rounded(memory[own].sum(0))
            )
            for name, own in groups
        ],
    )


def _rounded(values: np.ndarray) -> list[float]:
    return list(values.astype(np.float64).round(2).tolist())
