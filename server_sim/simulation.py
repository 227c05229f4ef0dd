"""Running a scenario, and measuring what came of it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from server_sim.engine.carry_over import penalties_at
from server_sim.engine.limits import Limits, Penalty
from server_sim.engine.machine import Ending, Status, server_run
from server_sim.engine.records import FINISHED, KILLED, RUNNING
from server_sim.engine.spec import Actor, Server
from server_sim.progress import Progress, unwatched
from server_sim.results import MAX_CHART_STEPS, ActorResult, Chart, Result
from server_sim.scenario import Scenario


def simulate(scenario: Scenario | dict[str, Any]) -> Result:
    """Runs a scenario's jobs on its server, until all have ended or its `ticks` have passed.

    Args:
        scenario: A `Scenario`, or its dict.

    Returns:
        When each job finished, and the server's use, cost and fairness.

    Raises:
        InputError: If the dict is not a valid scenario.

    Example:
        A starts three times as many workers as B, and so gets three quarters of the cores:

        >>> heavy = {"name": "A", "work": 3200, "workers": 96}
        >>> light = {"name": "B", "work": 320, "workers": 32}
        >>> simulate({"server": {"cores": 32}, "actors": [heavy, light]}).actor("B").finished_at
        40.0
    """
    return Simulation(Scenario.given(scenario)).result()


class Simulation:
    """A run that can be watched, and that can carry penalties on to the next round."""

    def __init__(self, scenario: Scenario, earlier_penalties: tuple[Penalty, ...] = ()) -> None:
        self._scenario = scenario = scenario.drawn()
        self._limits = limits = scenario.limits(earlier_penalties)
        staying: list[Actor] = []
        leaving: dict[tuple[str, Server], list[Actor]] = defaultdict(list)
        for actor in scenario.actors:
            extra = limits.extra_server_by_actor.get(actor.name)
            (leaving[actor.owner, extra] if extra else staying).append(actor)
        self._shared = server_run(staying, limits, scenario.ticks)
        self._extra = [
            server_run(actors, Limits(server, scenario.period, (), {user: 0}), scenario.ticks)
            for (user, server), actors in leaving.items()
        ]
        self._runs = [self._shared, *self._extra]

    def _run(self, progress: Progress) -> None:
        """`progress` hears of the compiler too, and may call `chart`."""
        for run in self._runs:
            progress = run.get_ready(progress)
        # Each job makes two events: it arrives, and it ends.
        earlier, events = 0, 2 * len(self._scenario.actors)
        for run in self._runs:
            for _pause in run.steps():
                progress((earlier + run.state.arrived + run.state.ended) / events)
            earlier += 2 * len(run.actors)

    def chart(self) -> Chart:
        """The shared server so far."""
        return Chart(timeline=self._shared.timeline().thinned(MAX_CHART_STEPS))

    def result(self, progress: Progress = unwatched) -> Result:
        """Runs whatever is left, and measures."""
        self._run(progress)
        scenario, shared = self._scenario, self._shared
        duration = max(run.state.now for run in self._runs)
        by_name = {
            ending.actor.name: _actor_result(ending, run.limits)
            for run in self._runs
            for ending in run.endings()
        }
        actors = [by_name[actor.name] for actor in scenario.actors]
        capacity = shared.state.cores * duration
        costs = cost_so_far(scenario, duration)
        return Result(
            actors=actors,
            duration=duration,
            peak_memory_gb=shared.state.peak_memory,
            over_memory=shared.recorder.spans_over_memory(),
            cost=costs[-1][1],
            cost_so_far=costs,
            jain_index=jain_index(_speeds(scenario.actors, actors, duration)),
            utilisation=shared.state.work_done / capacity if capacity else 0.0,
            idle_while_wanted=shared.state.idle_while_wanted,
            timeline=shared.timeline(),
            extra_servers=[run.timeline() for run in self._extra],
        )

    def penalties(self) -> tuple[Penalty, ...]:
        """What the next round would start from."""
        found = penalties_at(self._limits, self._shared.state.now)
        return tuple(sorted(found, key=lambda each: (each.kind, each.user)))


def jain_index(values: Sequence[float]) -> float:
    """1 when all are equal, down to 1/n when one has everything."""
    largest = max(values, default=0.0)
    if not largest:
        return 1.0
    shares = [value / largest for value in values]
    return sum(shares) ** 2 / (len(shares) * sum(share**2 for share in shares))


def _actor_result(ending: Ending, limits: Limits) -> ActorResult:
    actor, job, lane, status = ending
    end = job.finished_at if status == Status.FINISHED else None
    has_started = job.status in (RUNNING, FINISHED, KILLED)
    return ActorResult(
        name=actor.name,
        user=actor.owner,
        role=actor.role,
        work=actor.work,
        start=actor.start,
        workers=job.most_workers,
        nice=limits.nice_of(actor),
        cores_capped=lane.was_capped,
        status=status,
        started_at=job.started_at if has_started else None,
        finished_at=end,
        slowdown=None if end is None else (end - actor.start) / (actor.work / actor.workers),
        fraction_done=lane.done / job.work,
        requested_time=job.requested_time if limits.queue else None,
    )


def _speeds(
    actors: Sequence[Actor], results: Sequence[ActorResult], duration: float
) -> list[float]:
    """Each actor's pace as a share of the pace it asked for: 1/slowdown, once it has finished."""
    speeds = []
    for actor, result in zip(actors, results, strict=True):
        ticks = (result.finished_at or duration) - actor.start
        if ticks > 0:
            speeds.append(result.fraction_done * actor.work / actor.workers / ticks)
        elif result.status not in (Status.FINISHED, Status.OUT_OF_TIME):
            speeds.append(0.0)
    return speeds


def cost_so_far(scenario: Scenario, duration: float) -> list[tuple[float, float]]:
    """The corners of a line. A one-off charge gives two of them at the same time."""
    server, policies = scenario.server, scenario.policies
    charges: dict[float, float] = defaultdict(float)
    for policy in policies:
        for actor in scenario.actors:
            if (
                (charge := policy.price_of_arrival(actor))
                and policy.covers(actor)
                and actor.start < duration
            ):
                charges[actor.start] += charge
    new_rates = {each.at: each.cost_per_tick for each in server.cost_changes if each.at < duration}
    per_period = sum(policy.price_per_period for policy in policies)

    corners = []
    then, total, rate = 0.0, server.fixed_cost, server.cost_per_tick
    for now in sorted({0.0, duration, *charges, *new_rates}):
        total += rate * (now - then) + per_period * ((now - then) / scenario.period)
        corners.append((now, total))
        if now in charges:
            total += charges[now]
            corners.append((now, total))
        then, rate = now, new_rates.get(now, rate)
    return corners
