"""A setting tried on a log: its figures, and what both models do to get them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
from pydantic import BaseModel

from server_sim.engine.arrays import Flags, Floats
from server_sim.i18n import Sentence
from server_sim.policies.sets import AnyPolicy
from server_sim.traces.advice.request import AdviceRequest
from server_sim.traces.log import Log
from server_sim.traces.replaying.simulation import Replay
from server_sim.traces.usage import HOUR

# A rule is chosen on this share of the jobs, and checked on the later ones.
CHOSEN_ON = 2 / 3
FEWEST_JOBS_TO_SPLIT = 150


class ReplayMetrics(BaseModel):
    """Slowdowns are over a group's jobs, and None for a group with none, or if one never ends.

    `idle` is the share of the cores that is unused, and `idle_while_wanted` the part of it that a
    rule kept from someone. `cost` is on top of the present server's, as a share of that.
    The hours are those that a group's jobs took beyond their run times, in all. `mean_wait` is in
    seconds. A result from an earlier release has None for the last four.
    """

    light_slowdown: float | None
    light_slowdown_p95: float | None
    heavy_slowdown: float | None
    idle: float
    idle_while_wanted: float
    over_memory: float
    cost: float
    overloaded: bool
    light_hours: float | None = None
    heavy_hours: float | None = None
    mean_wait: float | None = None
    bounded_slowdown: float | None = None


class PolicyTrial(BaseModel):
    """`score` is how both groups fare, in one figure. Lower is better.

    `early_score` is the same over the jobs that a rule is chosen on, and `late_score` over the
    rest. `changed_jobs` would have to be narrowed, split or run again.
    """

    value: int
    setting: Sentence | None
    policies: tuple[AnyPolicy, ...]
    logged: ReplayMetrics
    gamed: ReplayMetrics
    score: float | None
    is_over_memory: bool
    early_score: float | None = None
    late_score: float | None = None
    is_as_now: bool = False
    changed_jobs: int = 0

    @property
    def is_overloaded(self) -> bool:
        return self.logged.overloaded or self.gamed.overloaded

    @property
    def faults(self) -> tuple[bool, bool]:
        return self.is_overloaded, self.is_over_memory

    @property
    def standing(self) -> tuple[tuple[bool, bool], float]:
        return self.faults, self.score or math.inf

    @property
    def early_standing(self) -> tuple[tuple[bool, bool], float]:
        return self.faults, self.early_score or self.score or math.inf


class TrialRunner(ABC):
    """`baseline` is the family that the site runs now."""

    baseline: str
    cores: int

    def __init__(self, log: Log, question: AdviceRequest) -> None:
        self.log, self.question, self.is_heavy = log, question, log.is_heavy[log.user]

    @abstractmethod
    def names(self) -> list[str]:
        """The families to try."""

    @abstractmethod
    def values(self, name: str) -> Sequence[int]: ...

    @abstractmethod
    def is_refined(self, name: str) -> bool: ...

    @abstractmethod
    def trial(self, name: str, value: int) -> PolicyTrial: ...

    @abstractmethod
    def replayed(self, name: str, value: int) -> Replay: ...

    def metrics(self, ended: Replay, cost: float) -> ReplayMetrics:
        light, heavy = ended.slowdown[~self.is_heavy], ended.slowdown[self.is_heavy]
        lost = (ended.slowdown - 1) * self.log.runtime / HOUR
        light_hours, heavy_hours = (
            float(lost[~self.is_heavy].sum()),
            float(lost[self.is_heavy].sum()),
        )
        return ReplayMetrics(
            light_slowdown=mean_of(light),
            light_slowdown_p95=mean_of(light) and float(np.quantile(light, 0.95)),
            heavy_slowdown=mean_of(heavy),
            idle=max(0.0, 1 - ended.utilisation),
            idle_while_wanted=round(ended.idle_while_wanted, 9),
            over_memory=ended.over_memory,
            cost=cost,
            overloaded=ended.is_overloaded,
            light_hours=round(light_hours, 6) if math.isfinite(light_hours) else None,
            heavy_hours=round(heavy_hours, 6) if math.isfinite(heavy_hours) else None,
            mean_wait=mean_of(ended.wait),
            bounded_slowdown=mean_of(ended.bounded_slowdown),
        )

    def scores(self, score: Callable[[Flags], float]) -> dict[str, float | None]:
        """Over all jobs, and over the earlier and the later ones if there are enough."""
        count = len(self.log.user)
        is_early = np.arange(count) < CHOSEN_ON * count
        parts = {"score": np.ones(count, np.bool_)}
        if count >= FEWEST_JOBS_TO_SPLIT:
            parts |= {"early_score": is_early, "late_score": ~is_early}
        return {key: score(jobs) or None for key, jobs in parts.items()}

    def in_one_figure(self, light: float, heavy: float) -> float:
        """A group with no jobs has 0, and then the other counts alone."""
        weight = self.question.light_weight
        return float((light or heavy) ** weight * (heavy or light) ** (1 - weight))


def mean_of(values: Floats) -> float | None:
    return float(values.mean()) if len(values) and np.isfinite(values).all() else None
