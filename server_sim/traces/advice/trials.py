"""A setting tried on a log twice: as it was logged, and with the heavy users gaming it."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from pydantic import BaseModel

from server_sim.engine.arrays import Flags, Floats
from server_sim.engine.spec import Server
from server_sim.i18n import Sentence
from server_sim.policies import Policy
from server_sim.policies.sets import AnyPolicy, reshaped
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.advice.request import AdviceRequest
from server_sim.traces.log import Log
from server_sim.traces.replaying.simulation import Replay, Replayer

# A setting that runs out of memory more often than this ranks below all that do not.
MAX_TIME_OVER_MEMORY = 0.01


class ReplayMetrics(BaseModel):
    """Slowdowns are over a group's jobs, and None for a group with none, or if one never ends.

    `idle` is the share of the cores that is unused, and `idle_while_wanted` the part of it that a
    rule kept from someone. `cost` is on top of the present server's, as a share of that.
    """

    light_slowdown: float | None
    light_slowdown_p95: float | None
    heavy_slowdown: float | None
    idle: float
    idle_while_wanted: float
    over_memory: float
    cost: float
    overloaded: bool


class PolicyTrial(BaseModel):
    """`score` is the groups' slowdowns in one figure, each in its worse case. Lower is better."""

    value: int
    setting: Sentence | None
    policies: tuple[AnyPolicy, ...]
    logged: ReplayMetrics
    gamed: ReplayMetrics
    score: float | None
    is_over_memory: bool

    @property
    def is_overloaded(self) -> bool:
        return self.logged.overloaded or self.gamed.overloaded

    @property
    def faults(self) -> tuple[bool, bool]:
        return self.is_overloaded, self.is_over_memory

    @property
    def standing(self) -> tuple[tuple[bool, bool], float]:
        return self.faults, self.score or math.inf


class TrialRunner:
    def __init__(self, log: Log, question: AdviceRequest) -> None:
        self.log, self.question = log, question
        self.server = Server(
            cores=question.cores or log.account.cores,
            memory_gb=question.memory_gb or log.account.memory_gb,
        )
        self._is_heavy, self._replayer = log.is_heavy[log.user], Replayer(log)

    def trial(self, name: str, value: int) -> PolicyTrial:
        family, weight = FAMILIES[name], self.question.light_weight
        logged, gamed = (self.figures(name, value, is_gamed) for is_gamed in (False, True))
        light = max(logged.light_slowdown or 0, gamed.light_slowdown or 0)
        heavy = max(logged.heavy_slowdown or 0, gamed.heavy_slowdown or 0)
        score = (light or heavy) ** weight * heavy ** (1 - weight)
        return PolicyTrial(
            value=value,
            setting=family.setting(value) if family.setting else None,
            policies=tuple(family.policies(self.server, value)),
            logged=logged,
            gamed=gamed,
            score=score * (1 + max(logged.cost, gamed.cost)) or None,
            is_over_memory=logged.over_memory > MAX_TIME_OVER_MEMORY
            and not self.log.account.memory_is_requested,
        )

    def figures(self, name: str, value: int, is_gamed: bool) -> ReplayMetrics:
        ended, server = self.replayed(name, value, is_gamed), self.server
        light, heavy = ended.slowdown[~self._is_heavy], ended.slowdown[self._is_heavy]
        bought = reshaped(server, FAMILIES[name].policies(server, value)).cores - server.cores
        rented = ended.on_demand_core_seconds / self.log.span * self.question.on_demand_price
        return ReplayMetrics(
            light_slowdown=_mean(light),
            light_slowdown_p95=_mean(light) and float(np.quantile(light, 0.95)),
            heavy_slowdown=_mean(heavy),
            idle=max(0.0, 1 - ended.utilisation),
            idle_while_wanted=round(ended.idle_while_wanted, 9),
            over_memory=ended.over_memory,
            cost=(bought + rented) / server.cores,
            overloaded=ended.is_overloaded,
        )

    def replayed(self, name: str, value: int, is_gamed: bool) -> Replay:
        if name == "linux":
            return self._with_no_rule[is_gamed]
        leaving = self._with_no_rule[is_gamed].slowdown > value if name == "on_demand" else None
        return self._run(FAMILIES[name].policies(self.server, value), is_gamed, leaving)

    def _run(self, policies: Sequence[Policy], is_gamed: bool, leaving: Flags | None) -> Replay:
        factor = self.question.gaming_factor if is_gamed else 1
        return self._replayer.run(self.server, policies, factor, leaving)

    @cached_property
    def _with_no_rule(self) -> list[Replay]:
        return [self._run((), is_gamed, None) for is_gamed in (False, True)]


def _mean(slowdowns: Floats) -> float | None:
    return float(slowdowns.mean()) if len(slowdowns) and np.isfinite(slowdowns).all() else None
