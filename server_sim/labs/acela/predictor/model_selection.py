"""Train the candidates on the past, choose on what came next, and test on what came last."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from server_sim.engine.arrays import Flags, Floats
from server_sim.labs.acela.data.tasks import Tasks, groups_in
from server_sim.labs.acela.model import Fallback, Model
from server_sim.labs.acela.predictor import conformal
from server_sim.labs.acela.predictor.boosted_trees import Forest, Loss, boosted, forest_of
from server_sim.labs.acela.predictor.features import Encoding

MIN_TASKS = 300
QUANTILES = (0.5, 0.8, 0.9, 0.95, 0.97, 0.99)
TRIMS = (1.0, 0.999, 0.99)
SYMMETRIC: tuple[Loss, ...] = ("l2", "l1", "huber")
TRAINING, VALIDATION = 0.6, 0.2


@dataclass(frozen=True)
class Candidate:
    """`trim` is the share of each kind that is kept. With no loss, it is the request itself."""

    loss: Loss | None
    quantile: float = 0.5
    trim: float = 1.0


QUANTILE_CANDIDATES = [Candidate("quantile", q, trim) for trim, q in product(TRIMS, QUANTILES)]
REQUEST = Candidate(None)


def accuracy(predicted: Floats, duration: Floats) -> dict[str, float]:
    return {
        "opr": float((predicted > duration).mean()),
        "mae": float(abs(predicted - duration).mean()),
    }


def score(opr: float, mae: float, slo: float, penalty: float) -> float:
    return mae if opr >= slo else (penalty * (1 - opr) + 1) * mae


class Fitting:
    """Of the tasks that had finished before the one at `until` came. None later is looked at."""

    def __init__(self, history: Tasks, until: int) -> None:
        self.history, self.until = history, until
        self.is_known: Flags = history.finished_at < history.time[until]
        known = history[self.is_known]
        self.encoding, self.fallback = Encoding.of(known), Fallback.of(known)
        self._features = self.encoding.features(history, recent := self.encoding.recent_in(history))
        self._boosters: dict[Candidate, Any] = {}
        self.later = history[until:]
        self._bounds = self.fallback.bounds(
            self.later, self.encoding.strange(self.later, recent[until:])
        )

    def published(self, candidate: Candidate, tasks: Tasks | None = None) -> Floats:
        """Of the later tasks, or of `tasks` that come after them all. At most the request."""
        return np.fmin(
            self._raw(candidate, tasks), (self.later if tasks is None else tasks).requested
        )

    def calibrated(self, candidate: Candidate, slo: float) -> Floats:
        raw = self._raw(candidate)
        needed = conformal.shortfalls(self.later.duration, raw, *self._bounds)
        shifts = conformal.shifts_over_time(self.later, needed, slo)
        return np.ceil(np.clip(raw * np.exp(shifts), *self._bounds))

    def model(self, candidate: Candidate, slo: float) -> Model:
        needed = conformal.shortfalls(self.later.duration, self._raw(candidate), *self._bounds)
        by_end = np.argsort(self.later.finished_at, kind="stable")
        return Model(
            slo=slo,
            encoding=self.encoding,
            fallback=Fallback.of(self.history),
            forest=forest_of(self._booster(candidate)) if candidate.loss else Forest(),
            recent=self._recent,
            shift=conformal.shift_for(needed[by_end], slo),
        )

    @cached_property
    def _recent(self) -> dict[str, list[float]]:
        return self.encoding.recent_at_the_end(self.history)

    def _raw(self, candidate: Candidate, tasks: Tasks | None = None) -> Floats:
        encoding, features = self.encoding, self._features[self.until :]
        if tasks is not None:
            features = encoding.features(tasks, encoding.recent_from(self._recent, tasks))
        base = encoding.base(self.later if tasks is None else tasks)
        if candidate.loss is None:
            return base
        answers = self._booster(candidate).predict(features, num_threads=1)
        is_a_log = candidate.loss == "quantile"
        return np.asarray(base * np.exp(answers) if is_a_log else np.maximum(answers, 1))

    def _booster(self, candidate: Candidate) -> Any:
        """A quantile of the log is the log of the quantile. The other losses need seconds."""
        if candidate not in self._boosters:
            assert candidate.loss is not None
            known = self.history[self.is_known]
            is_kept = np.ones(len(known), np.bool_)
            for own in groups_in(known.label(self.fallback.kind)).values():
                longest = np.quantile(known.duration[own], candidate.trim, method="higher")
                is_kept[own] = known.duration[own] <= longest
            is_a_log = candidate.loss == "quantile"
            target = self.encoding.excess(known) if is_a_log else known.duration
            alpha = candidate.quantile if is_a_log else float(known.duration.mean())
            features = self._features[self.is_known][is_kept]
            self._boosters[candidate] = boosted(features, target[is_kept], candidate.loss, alpha)
        return self._boosters[candidate]


def is_enough(history: Tasks) -> bool:
    if len(history) < MIN_TASKS:
        return False
    known = history.finished_at < history.time[int(TRAINING * len(history))]
    return int(known.sum()) >= MIN_TASKS * TRAINING / 2


class ModelSelection:
    """`on_trial` is called after each candidate has been tried on the validation tasks."""

    def __init__(
        self,
        history: Tasks,
        slo: float,
        penalty: float,
        on_trial: Callable[["ModelSelection", float], None],
    ) -> None:
        self.history, self.slo, self._penalty = history, slo, penalty
        self.test_from = int((TRAINING + VALIDATION) * len(history))
        self.fitting = fitting = Fitting(history, int(TRAINING * len(history)))
        # One that was still running when the test began could not have been used to choose.
        is_judged = fitting.later.finished_at < history.time[self.test_from]
        is_judged = (
            is_judged
            if is_judged.any()
            else np.arange(len(is_judged)) < self.test_from - fitting.until
        )
        durations = fitting.later.duration[is_judged]
        self.as_published: dict[Candidate, dict[str, float]] = {}
        self.as_calibrated: dict[Candidate, dict[str, float]] = {}
        self.has_requests = "requested" in fitting.encoding.largest
        candidates = QUANTILE_CANDIDATES + [REQUEST] * self.has_requests
        for done, each in enumerate(candidates, start=1):
            if each.loss:
                self.as_published[each] = accuracy(fitting.published(each)[is_judged], durations)
            self.as_calibrated[each] = accuracy(fitting.calibrated(each, slo)[is_judged], durations)
            on_trial(self, done / len(candidates))

    def chosen(self) -> dict[str, Candidate]:
        """The candidate behind each method that learns."""
        untrimmed = {c: own for c, own in self.as_published.items() if c.trim == 1}
        return {
            "acela_calibrated": self._best(self.as_calibrated, conformal.aim_for(self.slo)),
            "acela": self._best(self.as_published, self.slo),
            "no_trimming": self._best(untrimmed, self.slo),
            **{loss: Candidate(loss) for loss in SYMMETRIC},
        }

    def on_the_test(self) -> dict[str, Floats]:
        fitting, test = self.fitting, self.history[self.test_from :]
        chosen = self.chosen()
        found = {"acela_calibrated": fitting.calibrated(chosen.pop("acela_calibrated"), self.slo)}
        found |= {method: fitting.published(candidate) for method, candidate in chosen.items()}
        found = {method: own[-len(test) :] for method, own in found.items()}
        found["worst_case"] = fitting.fallback.worst_case(test)
        if self.has_requests:
            found["requested"] = np.where(test.requested > 0, test.requested, found["worst_case"])
        return found

    def model(self) -> Model:
        """For what comes next: trained up to the test, and calibrated on that."""
        return Fitting(self.history, self.test_from).model(
            self.chosen()["acela_calibrated"], self.slo
        )

    def _best(self, trials: dict[Candidate, dict[str, float]], slo: float) -> Candidate:
        return min(trials, key=lambda c: score(**trials[c], slo=slo, penalty=self._penalty))
