"""Tasks that have run, or are waiting to: upgrades or jobs, as columns."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from server_sim.engine.arrays import Flags, Floats, Indices

Texts = NDArray[np.object_]

# The labels that make tasks alike. The first that there is, is a task's kind.
KEYS = ("type", "user", "hardware")


@dataclass(frozen=True, eq=False)
class Tasks:
    """`labels` and `numbers` are known beforehand, and predict the `duration`. Times are seconds.

    A history is in order of `time`. What is not known is NaN, or an empty text.
    """

    labels: dict[str, Texts]
    numbers: dict[str, Floats]
    time: Floats
    duration: Floats
    finished_at: Floats
    server: Texts = field(default_factory=lambda: np.empty(0, object))
    name: Texts = field(default_factory=lambda: np.empty(0, object))
    # The lowest goes first.
    priority: Floats = field(default_factory=lambda: np.empty(0))

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, which: Flags | Indices | slice) -> "Tasks":
        def taken(own: Any) -> Any:
            if isinstance(own, dict):
                return {name: column[which] for name, column in own.items()}
            return own[which] if len(own) else own

        return Tasks(*(taken(getattr(self, each.name)) for each in fields(self)))

    def label(self, name: str) -> Texts:
        return self.labels.get(name, np.full(len(self), "", object))

    def number(self, name: str) -> Floats:
        return self.numbers.get(name, np.full(len(self), np.nan))

    @property
    def requested(self) -> Floats:
        return self.number("requested")


def as_texts(values: Any) -> Texts:
    return np.array(list(values), object)


def groups_in(texts: Texts) -> dict[str, Indices]:
    places: dict[str, list[int]] = {}
    for at, text in enumerate(texts.tolist()):
        places.setdefault(text, []).append(at)
    return {text: np.array(own, np.intp) for text, own in places.items()}
