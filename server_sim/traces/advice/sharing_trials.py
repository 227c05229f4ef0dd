"""A setting tried on a server with no queue: as logged, and with the heavy users gaming it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from server_sim.engine.arrays import Flags
from server_sim.engine.spec import Server
from server_sim.policies import Policy
from server_sim.policies.sets import reshaped
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.advice.request import AdviceRequest
from server_sim.traces.advice.trials import PolicyTrial, ReplayMetrics, TrialRunner, mean_of
from server_sim.traces.log import Log
from server_sim.traces.replaying.simulation import Replay, Replayer

# A setting that runs out of memory more often than this ranks below all that do not.
MAX_TIME_OVER_MEMORY = 0.01


class SharingRunner(TrialRunner):
    def __init__(self, log: Log, question: AdviceRequest) -> None:
        super().__init__(log, question)
        self.server = Server(
            cores=question.cores or log.account.cores,
            memory_gb=question.memory_gb or log.account.memory_gb,
        )
        self.cores, self.baseline = self.server.cores, question.baseline
        self._replayer = Replayer(log)

    def names(self) -> list[str]:
        has_one = ["batch_queue"] * self.log.account.is_of_a_queue
        asked = self.question.policies or FAMILIES.keys() - has_one
        return [name for name in FAMILIES if name in asked]

    def values(self, name: str) -> Sequence[int]:
        return FAMILIES[name].values(self.log, self.server)

    def is_refined(self, name: str) -> bool:
        return not FAMILIES[name].is_bought

    def trial(self, name: str, value: int) -> PolicyTrial:
        family = FAMILIES[name]
        cases = [self.replayed(name, value, is_gamed) for is_gamed in (False, True)]
        logged, gamed = (self._figures(name, value, each) for each in cases)
        never_ends = not all(np.isfinite(each.slowdown).all() for each in cases)

        def score(jobs: Flags) -> float:
            light, heavy = (
                max(mean_of(each.slowdown[jobs & group]) or 0 for each in cases)
                for group in (~self.is_heavy, self.is_heavy)
            )
            return (
                0
                if never_ends
                else self.in_one_figure(light, heavy) * (1 + max(logged.cost, gamed.cost))
            )

        return PolicyTrial(
            value=value,
            setting=family.setting(value) if family.setting else None,
            policies=tuple(family.policies(self.server, value)),
            logged=logged,
            gamed=gamed,
            **self.scores(score),
            is_over_memory=logged.over_memory > MAX_TIME_OVER_MEMORY
            and not self.log.account.memory_is_requested,
            is_as_now=name == self.baseline,
        )

    def replayed(self, name: str, value: int, is_gamed: bool = False) -> Replay:
        if name == "linux":
            return self._with_no_rule[is_gamed]
        leaving = self._with_no_rule[is_gamed].slowdown > value if name == "on_demand" else None
        policies = FAMILIES[name].policies(self.server, value)
        return self._in_a_queue if name == "batch_queue" else self._run(policies, is_gamed, leaving)

    def _figures(self, name: str, value: int, ended: Replay) -> ReplayMetrics:
        server = self.server
        bought = reshaped(server, FAMILIES[name].policies(server, value)).cores - server.cores
        rented = ended.on_demand_core_seconds / self.log.span * self.question.on_demand_price
        return self.metrics(ended, (bought + rented) / server.cores)

    def _run(self, policies: Sequence[Policy], is_gamed: bool, leaving: Flags | None) -> Replay:
        factor = self.question.gaming_factor if is_gamed else 1
        return self._replayer.run(self.server, policies, factor, leaving)

    @cached_property
    def _in_a_queue(self) -> Replay:
        """More workers get nobody ahead there. A job takes the whole server at most."""
        log, server = self.log, self.server
        cores = np.minimum(log.cores, server.cores)
        memory = np.minimum(log.memory_gb, server.memory_gb or np.inf)
        fitted = replace(log, cores=cores, runtime=log.work / cores, memory_gb=memory)
        ended = Replayer(fitted).run(server, FAMILIES["batch_queue"].policies(server, 0))
        return replace(ended, slowdown=(ended.finish - log.submit) / log.runtime)

    @cached_property
    def _with_no_rule(self) -> list[Replay]:
        return [self._run((), is_gamed, None) for is_gamed in (False, True)]
