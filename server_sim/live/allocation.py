"""A server under the levers that are on, and how the engine divides it."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from server_sim.engine.allocation import Allocation
from server_sim.engine.jobs import Jobs
from server_sim.engine.limits import Limits, Penalty
from server_sim.engine.memory import Memory
from server_sim.engine.spec import Actor
from server_sim.live.actions import role_of_user
from server_sim.play.choices import Role
from server_sim.play.rules import Rules
from server_sim.policies import Policy
from server_sim.policies.sets import impose, reshaped

_Policy = TypeVar("_Policy", bound=Policy)


class JobRequest(NamedTuple):
    """One user's job. `cap` is on its cores, from a penalty or a cap that can be lifted."""

    role: Role
    workers: int
    nice: int
    cap: float = math.inf


class Share(NamedTuple):
    workers: float
    nice: int
    cores: float


class Allocator:
    """With several `groups`, the server and what is bought or reserved are that much larger."""

    def __init__(self, rules: Rules, levers: frozenset[str], groups: int) -> None:
        self.rules, self.levers = rules, levers
        self.price = sum(policy.price_per_period for policy in rules.policies(levers))
        self.policies = [policy.scaled_for_groups(groups) for policy in rules.policies(levers)]
        one = rules.server
        all_together = one.resized(one.cores * (groups - 1), (one.memory_gb or 0) * (groups - 1))
        self.server = reshaped(all_together, self.policies)
        self.memory = Memory(self.server)
        # The same few mixes of jobs come again and again, but in a whole class they never do.
        self.shares = lru_cache(maxsize=512 if groups == 1 else 32)(self._shares)

    def job_of(self, role: Role) -> Actor:
        return self.rules.heavy if role == Role.A else self.rules.light

    def policy_for(self, role: Role, kind: type[_Policy]) -> _Policy | None:
        own = (each for each in self.policies if each.applies_to in (None, role))
        return next((each for each in own if isinstance(each, kind)), None)

    def watching(self, key: str, users: Sequence[str], earlier: tuple[Penalty, ...]) -> Limits:
        """Its `watches` follow these users' penalties under one lever, in ticks from now."""
        limits = Limits(self.server, self.rules.ticks, earlier)
        limits.number_users(users)
        [policy] = self.rules.policies([key])
        if not policy.gives_right("asks_for_more"):
            actors = (self._actor(name, JobRequest(role_of_user(name), 1, 0)) for name in users)
            impose(policy, limits, actors)
        return limits

    def _shares(self, asked: tuple[JobRequest, ...]) -> tuple[Share, ...]:
        if not asked:
            return ()
        actors = [self._actor(str(at), each) for at, each in enumerate(asked)]
        limits = Limits(self.server, self.rules.ticks)
        limits.number_users(actor.name for actor in actors)
        for policy in self.policies:
            impose(policy, limits, actors)
        jobs, running = Jobs(actors, limits), np.arange(len(actors))
        workers = jobs.workers(running, running)
        caps = np.array([each.cap for each in asked])
        caps = caps if jobs.core_cap is None else np.minimum(caps, jobs.core_cap)
        cores = Allocation(actors, jobs, limits).cores(running, running, workers, caps)
        return tuple(map(Share, workers.tolist(), jobs.nice, cores.tolist()))

    def _actor(self, name: str, asked: JobRequest) -> Actor:
        own = {"name": name, "user": None, "role": asked.role.value}
        return self.job_of(asked.role).model_copy(
            update={**own, "workers": asked.workers, "nice": asked.nice}
        )


class AllocatorCache:
    """Shared by all the games that play by one set of rules."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.under = lru_cache(maxsize=64)(lambda levers, groups: Allocator(rules, levers, groups))
