"""What the trees are shown of a task: its own columns, and how the latest like it went."""

from collections.abc import Iterator, Mapping
from typing import Annotated

import numpy as np
from pydantic import Field, FiniteFloat

from server_sim.engine.arrays import Floats
from server_sim.labs.acela.data.tasks import KEYS, Tasks, Texts, as_texts, groups_in
from server_sim.labs.acela.predictor.boosted_trees import MIN_IN_A_LEAF
from server_sim.schema import Schema

MIN_OF_A_LABEL = 5
RECENT, MAX_KEYS_KEPT = 8, 5000
FIGURES_OF_RECENT = 8
UNKNOWN = -1e9

Recent = dict[str, Annotated[list[FiniteFloat], Field(max_length=RECENT)]]


class Encoding(Schema):
    """The trees predict the log of a duration over the request, or over the `usual` duration.

    A label is shown as its median of that. The `thin` ones have too few tasks to fill a leaf.
    `largest` has the largest that was seen of each number,
    and `sometimes_missing` those that a task may lack.
    """

    usual: Annotated[FiniteFloat, Field(gt=0)]
    labels: dict[str, dict[str, FiniteFloat]] = {}
    thin: dict[str, list[str]] = {}
    largest: dict[str, FiniteFloat] = {}
    sometimes_missing: list[str] = []

    @classmethod
    def of(cls, history: Tasks) -> "Encoding":
        bare = cls(usual=float(np.median(history.duration)))
        excess = bare.excess(history)
        groups = {name: groups_in(column) for name, column in history.labels.items()}
        known = {
            name: own
            for name, own in history.numbers.items()
            if (~np.isnan(own)).sum() >= min(MIN_IN_A_LEAF, len(own))
        }
        return cls(
            usual=bare.usual,
            labels={
                name: {
                    label: round(float(np.median(excess[own])), 4)
                    for label, own in by_label.items()
                    if len(own) >= MIN_OF_A_LABEL
                }
                for name, by_label in groups.items()
            },
            thin={
                name: [
                    label
                    for label, own in by_label.items()
                    if MIN_OF_A_LABEL <= len(own) < MIN_IN_A_LEAF
                ]
                for name, by_label in groups.items()
            },
            largest={name: float(np.nanmax(own)) for name, own in known.items()},
            sometimes_missing=[
                n for n, own in known.items() if np.isnan(own).sum() >= MIN_OF_A_LABEL
            ],
        )

    @property
    def width(self) -> int:
        return len(self.labels) + len(self.largest) + FIGURES_OF_RECENT

    def base(self, tasks: Tasks) -> Floats:
        has_one = (tasks.requested > 0) & ("requested" in self.largest)
        return np.where(has_one, tasks.requested, self.usual)

    def excess(self, tasks: Tasks) -> Floats:
        return np.asarray(np.log(tasks.duration / self.base(tasks)))

    def strange(self, tasks: Tasks, recent: Floats) -> Texts:
        """For each task, a column in which the history has nothing like it, or an empty text."""
        found, is_new = np.full(len(tasks), "", object), recent[:, 0] < MIN_OF_A_LABEL
        has_a_request = (tasks.requested > 0) & ("requested" in self.largest)
        for name, largest in self.largest.items():
            own = tasks.number(name)
            # A prediction grows with the request, so a larger one is no leap.
            found[(own > largest) & (name != "requested")] = name
            found[np.isnan(own) & (name not in self.sometimes_missing)] = name
        for name, known in reversed(self.labels.items()):
            thin = set(self.thin.get(name, ()))
            is_unknown = np.array([label not in known for label in tasks.label(name)], np.bool_)
            is_thin = np.array([label in thin for label in tasks.label(name)], np.bool_)
            # A request says how long a task is, whoever's it is. With none, only its labels can.
            found[(is_unknown | is_thin) & ~has_a_request] = name
            found[is_unknown & (is_new | (name not in KEYS))] = name
        return found

    def features(self, tasks: Tasks, recent: Floats) -> Floats:
        labels = (
            [known.get(each, 0.0) for each in tasks.label(name)]
            for name, known in self.labels.items()
        )
        columns = np.column_stack([*labels, *map(tasks.number, self.largest), recent])
        return np.where(np.isnan(columns), UNKNOWN, columns)

    def recent_in(self, history: Tasks) -> Floats:
        """For each task, from those that had finished before its time."""
        excess, found = self.excess(history), []
        for keys in self._keys(history):
            latest = np.full((len(history), RECENT), np.nan)
            for own in groups_in(keys).values():
                by_end = own[np.argsort(history.finished_at[own], kind="stable")]
                padded = np.concatenate([np.full(RECENT, np.nan), excess[by_end]])
                counts = np.searchsorted(history.finished_at[by_end], history.time[own])
                latest[own] = padded[counts[:, None] + np.arange(RECENT)]
            found.append(_summary(latest))
        return np.hstack(found)

    def recent_at_the_end(self, history: Tasks) -> Recent:
        ended = history[np.argsort(history.finished_at, kind="stable")]
        excess = self.excess(ended).round(3)
        groups = [each for keys in self._keys(ended) for each in groups_in(keys).items()]
        latest = sorted(groups, key=lambda each: each[1][-1])[-MAX_KEYS_KEPT:]
        return {key: excess[own[-RECENT:]].tolist() for key, own in latest}

    def recent_from(self, kept: Mapping[str, list[float]], tasks: Tasks) -> Floats:
        def latest(key: str) -> list[float]:
            return ([np.nan] * RECENT + kept.get(key, []))[-RECENT:]

        tables = (np.reshape(list(map(latest, keys)), (-1, RECENT)) for keys in self._keys(tasks))
        return np.hstack(list(map(_summary, tables)))

    def _keys(self, tasks: Tasks) -> Iterator[Texts]:
        """Those of one kind, and those of that kind that are also of one size."""
        keys = as_texts(["*"] * len(tasks))
        for name in (name for name in KEYS if name in self.labels):
            keys = keys + "|" + tasks.label(name)
        yield keys
        for name in (name for name in ("requested", "cores", "size") if name in self.largest):
            keys = keys + as_texts(f"|{each:g}" for each in tasks.number(name).tolist())
        yield keys + "|*"


def _summary(latest: Floats) -> Floats:
    """How many there are, the last, the mean and the longest."""
    count = (~np.isnan(latest)).sum(axis=1)
    mean = np.nansum(latest, axis=1) / np.where(count, count, np.nan)
    return np.column_stack([count, latest[:, -1], mean, np.fmax.reduce(latest, axis=1)])
