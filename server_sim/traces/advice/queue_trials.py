"""A setting tried on a batch queue's log, and how well the replay matches the logged waits."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from pydantic import BaseModel

from server_sim.engine.arrays import Flags, Floats
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.traces.advice.queue_families import CURRENT, QUEUE_FAMILIES
from server_sim.traces.advice.request import AdviceRequest
from server_sim.traces.advice.trials import PolicyTrial, TrialRunner, mean_of
from server_sim.traces.log import Log
from server_sim.traces.replaying.pools import Pool, pools_of
from server_sim.traces.replaying.queue import QueuePlan, replay_queue
from server_sim.traces.replaying.simulation import Replay
from server_sim.traces.usage import DAY

# It gives each job's better request, or NaN. It raises `InputError` if it cannot.
RequestPredictor = Callable[[Log], Floats]

# Added to a mean wait before it is compared with another, so that 2 s is not twice as bad as 1 s.
WAIT_THAT_MATTERS = 600
FAR_OFF = 2.0


class Waits(BaseModel):
    """Mean seconds from when a job could start: in the log, and replayed as the site runs now."""

    jobs: int
    logged: float
    replayed: float

    @property
    def scale(self) -> float:
        """What replayed hours are multiplied by, so that no rule saves more than was waited."""
        return min(self.logged / self.replayed, FAR_OFF) if self.replayed else 1

    @property
    def is_far_off(self) -> bool:
        ratio = (self.replayed + WAIT_THAT_MATTERS) / (self.logged + WAIT_THAT_MATTERS)
        return not 1 / FAR_OFF <= ratio <= FAR_OFF


class Fit(BaseModel):
    """How well a replay of today's queue matches the log."""

    everyone: Waits
    light: Waits
    heavy: Waits
    pools: list[Waits]

    @property
    def is_far_off(self) -> bool:
        return any(each.is_far_off for each in (self.everyone, self.light, self.heavy))


class QueueRunner(TrialRunner):
    baseline = CURRENT

    def __init__(
        self,
        log: Log,
        question: AdviceRequest,
        predict: RequestPredictor | None = None,
        pools: Sequence[Pool] = (),
    ) -> None:
        super().__init__(log, question)
        now, self._predict = question.now, predict
        self.pools = list(pools) or pools_of(log, now.partitions, question.cores, question.gpus)
        self.cores = sum(pool.cores for pool in self.pools)
        self._now = QueuePlan(
            backfills=now.backfilling is not False,
            has_fair_share=bool(now.fair_share),
            half_life=max(round(now.half_life_days * DAY), 1),
            max_cores_per_user=now.max_cores_per_user,
        )

    def names(self) -> list[str]:
        """Today's queue is always replayed, since every rule is measured against it."""
        asked = self.question.policies or QUEUE_FAMILIES
        return [name for name in QUEUE_FAMILIES if name in (CURRENT, *asked)]

    def values(self, name: str) -> Sequence[int]:
        return QUEUE_FAMILIES[name].values(self.log, self.pools)

    def is_refined(self, name: str) -> bool:
        return QUEUE_FAMILIES[name].is_refined

    def trial(self, name: str, value: int) -> PolicyTrial:
        family, plan = QUEUE_FAMILIES[name], self._plan(name, value)
        is_as_now = plan.requests is None and vars(plan) == vars(self._now)
        ended, is_changed = self._as_now if is_as_now else replay_queue(self.log, self.pools, plan)
        figures = self.metrics(ended, plan.growth)

        def score(jobs: Flags) -> float:
            return (
                self._weighed(ended, jobs)
                / self._weighed(self._as_now[0], jobs)
                * (1 + plan.growth)
            )

        return PolicyTrial(
            value=value,
            setting=family.setting(value) if family.setting else None,
            policies=(plan.policy(),),
            logged=figures,
            gamed=figures,
            **self.scores(score),
            is_over_memory=False,
            is_as_now=is_as_now,
            changed_jobs=int((is_changed & ~self._as_now[1]).sum()),
        )

    def replayed(self, name: str, value: int) -> Replay:
        if name == CURRENT:
            return self._as_now[0]
        return replay_queue(self.log, self.pools, self._plan(name, value))[0]

    def fit(self) -> Fit:
        logged, replayed = self.log.wait - self.log.held, self._as_now[0].wait

        def waits(jobs: Flags) -> Waits:
            return Waits(
                jobs=jobs.sum(),
                logged=mean_of(logged[jobs]) or 0,
                replayed=mean_of(replayed[jobs]) or 0,
            )

        return Fit(
            everyone=waits(np.ones_like(self.is_heavy)),
            light=waits(~self.is_heavy),
            heavy=waits(self.is_heavy),
            pools=[waits(pool.jobs_in(self.log)) for pool in self.pools],
        )

    def _plan(self, name: str, value: int) -> QueuePlan:
        if name == "better_requests":
            return replace(self._now, requests=self._requests)
        return QUEUE_FAMILIES[name].plan(self._now, value)

    def _weighed(self, ended: Replay, jobs: Flags) -> float:
        light, heavy = (
            mean_of(ended.wait[jobs & each]) for each in (~self.is_heavy, self.is_heavy)
        )
        return self.in_one_figure(
            *(0 if each is None else each + WAIT_THAT_MATTERS for each in (light, heavy))
        )

    @cached_property
    def _as_now(self) -> tuple[Replay, Flags]:
        return replay_queue(self.log, self.pools, self._now)

    @cached_property
    def _requests(self) -> Floats:
        if not (self.log.requested_time > 0).any():
            raise InputError.because(_("the log does not have the time that jobs asked for"))
        if self._predict is None:
            raise InputError.because(_("it needs the Acela lab"))
        return self._predict(self.log)
