"""One log under one set of policies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from server_sim.engine.arrays import Flags, Floats
from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Scheduler, Server, WhenMemoryIsFull
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.policies import Policy, parse_policy
from server_sim.policies.sets import contradictions, impose, reshaped
from server_sim.progress import unwatched
from server_sim.traces.log import Log, summed_until
from server_sim.traces.replaying.jobs import load_engine, run_jobs

PERIOD = 3600
SHORT_JOB = 10
# An overloaded server is behind by at least this share of all work when the last job arrives.
MIN_BACKLOG = 0.03


@dataclass(frozen=True, eq=False)
class Replay:
    """What became of a log's jobs under one set of policies.

    Attributes:
        finish: When each job ended, in seconds. It is infinite for a job that never ends.
        slowdown: Each job's time from arrival to finish, divided by its logged run time.
        utilisation: The share of the server's capacity that did work.
        idle_while_wanted: The share of it that idled while a job wanted more cores.
        over_memory: The share of the time in which the jobs needed more memory than there is.
        peak_memory_gb: The most memory that was in use at once.
        most_jobs: The most jobs that ran at once.
        on_demand_core_seconds: The work that was done on extra servers.
        is_overloaded: Whether some job never ends, or the backlog keeps growing.
        wait: The seconds from each job's arrival to its start. It is infinite for a job that never
            starts.
        bounded_slowdown: As `slowdown`, but a run time under ten seconds counts as ten, and no
            value is below 1. Studies of batch queues use it, since tiny jobs swamp the plain mean.
    """

    finish: Floats
    slowdown: Floats
    utilisation: float
    idle_while_wanted: float
    over_memory: float
    peak_memory_gb: float
    most_jobs: int
    on_demand_core_seconds: float
    is_overloaded: bool
    wait: Floats = field(default_factory=lambda: np.empty(0))
    bounded_slowdown: Floats = field(default_factory=lambda: np.empty(0))


def bounded_slowdown(taken: Floats, runtime: Floats) -> Floats:
    return np.maximum(taken / np.maximum(runtime, SHORT_JOB), 1)


def replay(
    log: Log,
    server: Server | dict[str, Any],
    policies: Sequence[Policy | dict[str, Any]] = (),
    *,
    gaming_factor: float = 1,
    on_demand: Flags | None = None,
    period: int = PERIOD,
) -> Replay:
    """Runs a log's jobs again on a server with some policies. A tick is one second.

    Args:
        log: The jobs, from `read_log`. Heavy users have the role A, and the others B.
        server: A `Server`, or its dict.
        policies: The rules in force, as objects or dicts.
        gaming_factor: What the heavy users multiply their workers by.
        on_demand: A flag for each job: whether it uses an extra server, where a policy offers one.
        period: The seconds that a penalty covers.

    Returns:
        Each job's finish and slowdown, and the server's figures.

    Raises:
        InputError: If a policy or the server cannot be replayed.
    """
    server, rules = Server.given(server), list(map(parse_policy, policies))
    load_engine(unwatched)
    return Replayer(log, period).run(server, rules, gaming_factor, on_demand)


class Replayer:
    """Keeps what all the replays of one log have in common. Several threads may use it at once."""

    def __init__(self, log: Log, period: int = PERIOD) -> None:
        self._log, self._period, self._users = log, period, _stand_ins(log)
        self._times = np.linspace(log.busy_from, log.submit[-1], 201)
        self._is_heavy = log.is_heavy[log.user]
        self._work_of_all = self._logged_work(np.ones(len(log.user), np.bool_))

    def run(
        self,
        server: Server,
        policies: Sequence[Policy],
        gaming_factor: float = 1,
        on_demand: Flags | None = None,
    ) -> Replay:
        log, times = self._log, self._times
        limits = _limits(server, policies, self._users, self._period)
        workers = np.where(self._is_heavy, log.cores * gaming_factor, log.cores)
        extra_cores = {name: each.cores for name, each in limits.extra_server_by_actor.items()}
        leaves = np.zeros(len(log.user), np.bool_)
        if extra_cores and on_demand is not None:
            leaves = np.array([each.name in extra_cores for each in self._users])[log.user]
            leaves &= on_demand
        start, finish, done_by, ended = run_jobs(log, ~leaves, workers, limits, times)
        if leaves.any():
            # A server for each user is one server with room for all, and a cap on each.
            apart = Limits(server.model_copy(update={"cores": 10**15}), self._period)
            apart.number_users(limits.user_numbers)
            apart.most_cores_by_user.update(extra_cores)
            elsewhere = run_jobs(log, leaves, workers, apart, times)
            start = _joined(start, elsewhere.start, leaves)
            finish = _joined(finish, elsewhere.finish, leaves)

        duration, taken = max(ended.now, log.span), finish - log.submit
        capacity = limits.server.cores * duration
        return Replay(
            finish=finish,
            slowdown=taken / log.runtime,
            utilisation=ended.work_done / capacity,
            idle_while_wanted=ended.idle_while_wanted / capacity,
            over_memory=ended.ticks_over_memory / duration,
            peak_memory_gb=ended.peak_memory,
            most_jobs=ended.most_jobs,
            on_demand_core_seconds=float(log.work[leaves].sum()),
            is_overloaded=not np.isfinite(finish).all()
            or self._falls_behind(leaves, done_by, limits.server.cores),
            wait=start - log.submit,
            bounded_slowdown=bounded_slowdown(taken, log.runtime),
        )

    def _logged_work(self, chosen: Flags) -> tuple[Floats, Floats, float]:
        """Of the `chosen` jobs: the work done and arrived by each sample time, and all of it."""
        log, times = self._log, self._times
        done = summed_until(times, log.submit[chosen], log.runtime[chosen], log.cores[chosen])
        arrived = np.cumsum(log.work * chosen)[np.searchsorted(log.submit, times, "right") - 1]
        return done, arrived, float(log.work[chosen].sum())

    def _falls_behind(self, leaves: Flags, done_by: Floats, cores: int) -> bool:
        log = self._log
        as_logged, arrived, work = self._logged_work(~leaves) if leaves.any() else self._work_of_all
        behind = (as_logged - done_by) / self._work_of_all[2]
        if behind[-1] <= MIN_BACKLOG:
            return False
        # A rush at the log's end is no overload, if the server has room for it over the whole.
        has_no_room = work > cores * (log.span - log.busy_from)
        is_lasting = has_no_room or behind[len(behind) // 2] > behind[-1] / 10
        return bool(is_lasting) and _keeps_growing(arrived - done_by)


def _joined(staying: Floats, leaving: Floats, leaves: Flags) -> Floats:
    joined = np.empty(len(leaves))
    joined[~leaves], joined[leaves] = staying, leaving
    return joined


def _keeps_growing(backlog: Floats) -> bool:
    """Larger in the last quarter of the log than in the third, and so on back."""
    quarters = [float(each.mean()) for each in np.array_split(backlog, 4)]
    noise = quarters[-1] / 100
    is_rising = all(earlier < later + noise for earlier, later in pairwise(quarters))
    return is_rising and quarters[-1] > quarters[-2] + noise


def _stand_ins(log: Log) -> list[Actor]:
    """Policies are written for actors, so each user gets one."""
    plain = Actor(name="user", work=1, workers=1, on_demand=True)
    return [
        # A user who is called A must not pass for the role.
        plain.model_copy(
            update={"name": f" {name}" if name in ("A", "B") else name, "role": "BA"[heavy]}
        )
        for name, heavy in zip(log.names, log.is_heavy.tolist(), strict=True)
    ]


def _limits(server: Server, policies: Sequence[Policy], users: list[Actor], period: int) -> Limits:
    if problems := list(contradictions(policies, server)):
        raise InputError(problems)
    if server.scheduler == Scheduler.CLASSIC or server.when_memory_is_full != WhenMemoryIsFull.WARN:
        cause = _("a replay takes the schedulers linux and per_user, and only marks full memory")
        raise InputError.because(cause, "server")
    limits = Limits(reshaped(server, policies), period)
    limits.number_users(user.name for user in users)
    for at, policy in enumerate(policies):
        if not any(map(policy.covers, users)) and policy.applies_to not in ("A", "B"):
            cause = _("no actor has the user or role “%(name)s”", name=policy.applies_to)
            raise InputError.because(cause, "policies", at, "applies_to")
        impose(policy, limits, users)
        limits_extra_memory = any(
            extra.memory_gb for extra in limits.extra_server_by_actor.values()
        )
        is_a_choice = policy.right not in (None, "on_demand")
        if is_a_choice or limits_extra_memory:
            raise InputError.because(_("cannot be replayed"), "policies", at)
    return limits
