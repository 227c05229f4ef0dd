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
from server_sim.traces.log import Log, summed_until
from server_sim.traces.replaying.jobs import run_jobs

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
    server, rules, users = Server.given(server), list(map(parse_policy, policies)), _stand_ins(log)
    limits = _limits(server, rules, users, period)
    workers = log.cores * np.where(log.is_heavy, gaming_factor, 1)[log.user]
    times = np.linspace(log.busy_from, log.submit[-1], 201)
    extra_cores = {name: each.cores for name, each in limits.extra_server_by_actor.items()}
    may_leave = np.array([user.name in extra_cores for user in users])[log.user]
    leaves = may_leave & (False if on_demand is None else on_demand)
    stays, start, finish = ~leaves, np.empty(len(log.user)), np.empty(len(log.user))
    start[stays], finish[stays], done_by, ended = run_jobs(log, stays, workers, limits, times)
    if leaves.any():
        # A server for each user is one server with room for all, and a cap on each.
        apart = Limits(server.model_copy(update={"cores": 10**15}), period)
        apart.number_users(limits.user_numbers)
        apart.most_cores_by_user.update(extra_cores)
        start[leaves], finish[leaves], *_rest = run_jobs(log, leaves, workers, apart, times)

    as_logged = summed_until(times, log.submit[stays], log.runtime[stays], log.cores[stays])
    arrived = np.cumsum(log.work * stays)[np.searchsorted(log.submit, times, "right") - 1]
    behind = (as_logged - done_by) / log.work.sum()
    # A rush at the log's end is no overload, if the server has room for it over the whole.
    has_no_room = log.work[stays].sum() > limits.server.cores * (log.span - log.busy_from)
    is_lasting = has_no_room or behind[len(times) // 2] > behind[-1] / 10
    is_behind = bool(behind[-1] > MIN_BACKLOG and is_lasting)
    duration, ends = max(ended.now, log.span), np.isfinite(finish)
    capacity = limits.server.cores * duration
    return Replay(
        finish=finish,
        slowdown=(finish - log.submit) / log.runtime,
        utilisation=ended.work_done / capacity,
        idle_while_wanted=ended.idle_while_wanted / capacity,
        over_memory=ended.ticks_over_memory / duration,
        peak_memory_gb=ended.peak_memory,
        most_jobs=ended.most_jobs,
        on_demand_core_seconds=float(log.work[leaves].sum()),
        is_overloaded=not ends.all() or (is_behind and _keeps_growing(arrived - done_by)),
        wait=start - log.submit,
        bounded_slowdown=np.maximum((finish - log.submit) / np.maximum(log.runtime, SHORT_JOB), 1),
    )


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
        covered = list(filter(policy.covers, users))
        if not covered and policy.applies_to not in ("A", "B"):
            cause = _("no actor has the user or role “%(name)s”", name=policy.applies_to)
            raise InputError.because(cause, "policies", at, "applies_to")
        impose(policy, limits, covered)
        has_queue = any(extra.memory_gb for extra in limits.extra_server_by_actor.values())
        is_a_choice = policy.right not in (None, "on_demand")
        if is_a_choice or has_queue:
            raise InputError.because(_("cannot be replayed"), "policies", at)
    return limits
