"""A server under the levers that are on, and how the engine divides it."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from server_sim.engine import batch_queue, memory
from server_sim.engine.building import machine_for, state_for
from server_sim.engine.event_loop import give_cores, prepare
from server_sim.engine.lanes import start_job
from server_sim.engine.limits import Limits, Penalty
from server_sim.engine.records import RUNNING, Machine
from server_sim.engine.spec import Actor
from server_sim.engine.workers import count_workers
from server_sim.live.actions import role_of_user
from server_sim.play.choices import Role
from server_sim.play.rules import Rules
from server_sim.policies import BatchQueue, Policy
from server_sim.policies.sets import impose, reshaped

_Policy = TypeVar("_Policy", bound=Policy)


class InLine(NamedTuple):
    """What a batch queue knows of a job. It plans with the exact time that is left."""

    since: float
    work_left: float
    usage: float
    has_started: bool


class JobRequest(NamedTuple):
    """One user's job. `cap` is on its cores, from a penalty or a cap that can be lifted."""

    role: Role
    workers: int
    nice: int
    cap: float = math.inf
    # Under a batch queue, a job without this has only just come.
    in_line: InLine | None = None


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
        self.queue = next((each for each in self.policies if isinstance(each, BatchQueue)), None)
        self._state = state_for(Limits(self.server, rules.ticks))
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

    def can_ever_start(self, asked: JobRequest) -> bool:
        """A batch queue turns a job away if it could not start even on an empty server."""
        return self.shares((asked,))[0].workers > 0

    def _shares(self, asked: tuple[JobRequest, ...]) -> tuple[Share, ...]:
        """A job that waits in a batch queue has no workers."""
        if not asked:
            return ()
        actors = [self._actor(str(at), each) for at, each in enumerate(asked)]
        limits = Limits(self.server, self.rules.ticks)
        limits.number_users(actor.name for actor in actors)
        for policy in self.policies:
            impose(policy, limits, actors)
        machine, job_of = machine_for(actors, limits)
        prepare(machine)
        if self.queue:
            _start_from_queue(machine, job_of, asked)
        else:
            for job in job_of:
                start_job(machine, job)
        for user, each in zip(machine.users, asked, strict=True):
            user.core_cap = min(user.core_cap, each.cap)
        count_workers(machine)
        give_cores(machine, is_down=False)
        return tuple(
            Share(lane.workers, limits.nice_of(actor), lane.cores)
            for actor, lane in zip(actors, machine.lanes, strict=True)
        )

    def speed_with(self, used_gb: float) -> float:
        """The speed of all work, from 0 to 1, while so much memory is in use."""
        return memory.pace(self._state, used_gb, 0.0)[0]

    def is_over_memory(self, used_gb: float) -> bool:
        return memory.is_over(self._state, used_gb)

    def _actor(self, name: str, asked: JobRequest) -> Actor:
        own: dict[str, object] = {"name": name, "user": None, "role": asked.role.value}
        if self.queue:
            own |= {"requested_time": None, "start": math.inf}
        if line := asked.in_line:
            # Only the order of the arrivals matters, since all the jobs are put in line at once.
            own |= {"work": line.work_left, "start": line.since}
        return self.job_of(asked.role).model_copy(
            update={**own, "workers": asked.workers, "nice": asked.nice}
        )


def _start_from_queue(machine: Machine, job_of: list[int], asked: Sequence[JobRequest]) -> None:
    for job, user, each in zip(job_of, machine.users, asked, strict=True):
        user.usage = each.in_line.usage if each.in_line else 0.0
        if each.in_line and each.in_line.has_started:
            start_job(machine, job)
    for job in range(len(machine.jobs)):
        if machine.jobs[job].status != RUNNING:
            batch_queue.join_queue(machine, job)
    batch_queue.start_next_jobs(machine)


class AllocatorCache:
    """Shared by all the games that play by one set of rules."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.under = lru_cache(maxsize=64)(lambda levers, groups: Allocator(rules, levers, groups))
