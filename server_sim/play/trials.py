"""Simulating one round's moves on the engine. No secret enters here, so no chart shows one."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, NamedTuple

from pydantic import Field

from server_sim.engine.limits import Penalty
from server_sim.engine.machine import Status
from server_sim.engine.spec import Actor
from server_sim.play.choices import LIGHTS, USERS, Action, Choice, role_of
from server_sim.play.first_step import FirstStep
from server_sim.play.matrix_rounds import Cell, cell_of
from server_sim.play.rounds import RoundState, policies_for, shutdown_is_at_once
from server_sim.play.rules import Rules
from server_sim.play.schedule import Slot, schedule_of
from server_sim.results import Result
from server_sim.scenario import Scenario
from server_sim.simulation import Simulation


class Reason(StrEnum):
    """The main cause of how far a job got."""

    FINISHED = "finished"
    ON_DEMAND = "on_demand"
    SAT_OUT = "sat_out"
    SHUT_DOWN = "shut_down"
    KILLED = "killed"
    LOCKED_OUT = "locked_out"
    SWAPPING = "swapping"
    CAPPED = "capped"
    CORE_CAPPED = "core_capped"
    FEW_WORKERS = "few_workers"
    RESERVED = "reserved"
    CROWDED = "crowded"
    SERVER_TOO_SMALL = "server_too_small"
    QUEUED = "queued"
    TURNED_AWAY = "turned_away"
    TABLE = "table"


class Situation(NamedTuple):
    levers: frozenset[str]
    worker_memory_factor: float
    heavy: Choice
    light: Choice
    penalties: tuple[Penalty, ...] = ()
    other_lights: tuple[Choice, ...] = ()
    is_refused: bool = False

    @classmethod
    def of(cls, state: RoundState) -> "Situation":
        """Once the users have moved. A booking is for the next round, and so is left out."""
        light, *others = (state.moves[seat].booking("") for seat in LIGHTS if seat in state.moves)
        conditions = state.levers, state.draw.worker_memory_factor
        return cls(
            *conditions, state.moves["A"], light, state.penalties, tuple(others), state.is_refused
        )

    def uses(self, action: Action) -> bool:
        return self.light.action == action or action in [b.action for b in self.other_lights]


@dataclass(frozen=True)
class JobOutcome:
    """`cores` is the mean on the shared server, `ticks` the time to finish, `payoff` a table's.

    `wait` is the ticks in a batch queue, and `risk` the share of the points that the request loses.
    """

    done: float
    reason: Reason
    workers: int = 0
    nice: int = 0
    fee: float = 0.0
    cores: float = 0.0
    ticks: float | None = None
    payoff: float = 0.0
    wait: float = 0.0
    risk: float = 0.0


@dataclass(frozen=True)
class Trial:
    """`workers` and `nice` of a job are what it ran with, after the policies."""

    heavy: JobOutcome
    light: JobOutcome
    peak_memory_gb: float = 0.0
    utilisation: float = 0.0
    price: float = 0.0
    penalties: tuple[Penalty, ...] = ()
    other_lights: tuple[JobOutcome, ...] = ()
    # For forecasts. It is not stored, since a scored round has its whole chart.
    first_step: Annotated[FirstStep | None, Field(exclude=True)] = field(
        default=None, compare=False
    )
    # Only under a batch queue. `other_cores` is the mean of the jobs that nobody plays.
    schedule: tuple[Slot, ...] = ()
    other_cores: float = 0.0

    @property
    def heavy_ends_first(self) -> bool:
        """Whether A finishes while B is still running, and so frees its cores for B."""
        heavy, light = self.heavy.ticks, self.light.ticks
        is_running = self.light.workers and not self.schedule
        return bool(heavy and is_running and (light is None or heavy < light - 1e-6))

    @property
    def lights(self) -> tuple[JobOutcome, ...]:
        return (self.light, *self.other_lights)

    @property
    def shut_down(self) -> bool:
        return self.heavy.reason == Reason.SHUT_DOWN


SERVER_DOWN = Trial(JobOutcome(0.0, Reason.SHUT_DOWN), JobOutcome(0.0, Reason.SHUT_DOWN))


class Trials:
    """Remembers what came of each situation, since every group in a room meets the same few."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._run = lru_cache(maxsize=16_384)(lambda situation: run_trial(rules, situation)[0])
        self._rights = {
            lever.key: lever.policy.price_per_period
            for lever in rules.levers
            if lever.policy.gives_right("on_demand") or lever.policy.gives_right("shuts_down")
        }

    def __call__(self, situation: Situation) -> Trial:
        unused = situation.levers & self._rights.keys()
        if not unused or situation.uses(Action.ON_DEMAND) or situation.uses(Action.SHUT_DOWN):
            return self._run(situation)
        # A right that nobody uses changes nothing but the price.
        trial = self._run(situation._replace(levers=situation.levers.difference(unused)))
        return replace(trial, price=trial.price + sum(self._rights[key] for key in sorted(unused)))


def run_trial(rules: Rules, situation: Situation) -> tuple[Trial, Result | Cell | None]:
    """There is no result to draw when nothing ran."""
    if situation.uses(Action.SHUT_DOWN) and shutdown_is_at_once(rules, situation.levers):
        return SERVER_DOWN, None
    policies = rules.policies(situation.levers)
    if table := rules.payoffs.table:
        cell = cell_of(rules, table, policies, situation.heavy.workers, situation.light.workers)
        return _from_table(cell, sum(policy.price_per_period for policy in policies)), cell
    moves = (situation.heavy, situation.light, *situation.other_lights)
    users = zip(USERS, (rules.heavy, *rules.light_jobs), moves, strict=False)
    jobs = [_job(rules, situation, *user) for user in users]
    actors = tuple(filter(None, (jobs[0], *rules.other_jobs, *jobs[1:])))
    idle = JobOutcome(0.0, Reason.SAT_OUT)
    paid_by_use = [policy for policy in policies if policy.price_of_one_use()]
    charges = sum(p.price_of_arrival(job) for p in paid_by_use for job in actors if p.covers(job))
    price = charges + sum(policy.price_per_period for policy in policies)
    if not actors:
        return Trial(idle, idle, price=price, other_lights=(idle,) * len(jobs[2:])), None
    # The rules have been checked for every combination of levers.
    scenario = Scenario.model_construct(
        server=rules.server, actors=actors, policies=policies, ticks=rules.ticks, period=rules.ticks
    )
    simulation = Simulation(scenario, situation.penalties)
    result = simulation.result()
    heavy, light, *others = (
        _outcome(rules, scenario, result, job, move) if job else idle
        for job, move in zip(jobs, moves, strict=False)
    )
    usage = result.peak_memory_gb, result.utilisation
    penalties, first_step = simulation.penalties(), FirstStep.of(result.timeline)
    queued = (
        schedule_of(result.actors),
        sum(_mean_cores(rules, result, job.name) for job in rules.other_jobs),
    )
    return Trial(heavy, light, *usage, price, penalties, tuple(others), first_step, *queued), result


def _from_table(cell: Cell, price: float) -> Trial:
    heavy, light = (
        JobOutcome(each.done, Reason.TABLE, each.workers, cores=each.cores, payoff=each.payoff)
        for each in (cell.heavy, cell.light)
    )
    utilisation = (heavy.cores + light.cores) / cell.rules.server.cores
    first_step = FirstStep({"A": heavy.cores, "B": light.cores}, {}, 0.0)
    return Trial(heavy, light, 0.0, utilisation, price, first_step=first_step)


def _job(
    rules: Rules, situation: Situation, name: str, usual: Actor, choice: Choice
) -> Actor | None:
    """An idle B's workers run a worthless job of the usual size."""
    role = role_of(name)
    workers = choice.workers
    if on_demand := choice.action == Action.ON_DEMAND:
        policies = policies_for(rules, situation.levers, role)
        workers = next(filter(None, (policy.count_on_demand_cores() for policy in policies)))
    if not workers:
        return None
    return usual.model_copy(
        update={
            "name": name,
            "user": None,
            "role": role.value,
            "workers": workers,
            "nice": choice.nice,
            "worker_memory_gb": usual.worker_memory_gb * situation.worker_memory_factor,
            "on_demand": on_demand,
            "shuts_down": False,
            "asks_for_more": choice.asks and not (situation.is_refused and name == "A"),
            "work_spread": 0.0,
            "start_spread": 0.0,
            "requested_time": float(choice.requested_time) or usual.requested_time,
        }
    )


def _outcome(
    rules: Rules, scenario: Scenario, result: Result, job: Actor, move: Choice
) -> JobOutcome:
    ran = result.actor(job.name)
    ticks = None if ran.finished_at is None else ran.finished_at - job.start
    if job.on_demand:
        return JobOutcome(ran.fraction_done, Reason.ON_DEMAND, job.workers, ticks=ticks)
    workers, size = ran.workers, result.timeline.cores
    cores = next(band.cores for band in result.timeline.bands if band.name == job.name)
    reserving = [policy for policy in scenario.policies if policy.count_reserved_cores()]
    held_for_other = sum(p.count_reserved_cores() for p in reserving if not p.covers(job))
    in_reach = size - held_for_other
    possible = 0.999 * min(workers, in_reach)

    is_turned_away = ran.requested_time and ran.status not in (Status.FINISHED, Status.OUT_OF_TIME)
    wait = 0.0
    if ran.requested_time and not is_turned_away:
        wait = max(0.0, (rules.ticks if ran.started_at is None else ran.started_at) - job.start)

    if ran.status == Status.FINISHED:
        reason = Reason.FINISHED
    elif is_turned_away:
        reason = Reason.TURNED_AWAY
    elif wait:
        reason = Reason.QUEUED
    elif ran.status == Status.KILLED:
        reason = Reason.KILLED
    elif ran.status == Status.NO_MEMORY or (possible and _waited_for_memory(result, job, cores)):
        reason = Reason.LOCKED_OUT
    elif max(result.timeline.cores_lost_to_swap) > 0.1 * size:
        reason = Reason.SWAPPING
    elif ran.cores_capped:
        reason = Reason.CORE_CAPPED
    elif _was_crowded(result, job, cores, possible):
        reason = Reason.CROWDED
    elif any(result.timeline.cores_lost_to_swap):
        reason = Reason.SWAPPING
    elif ran.requested_time and workers == size:
        reason = Reason.SERVER_TOO_SMALL
    elif workers <= in_reach:
        reason = Reason.CAPPED if workers < job.workers else Reason.FEW_WORKERS
    else:
        reason = Reason.RESERVED if held_for_other else Reason.SERVER_TOO_SMALL
    fee = sum(p.price_of_asking() for p in scenario.policies if p.covers(job)) if move.asks else 0
    mean, risk = _mean_cores(rules, result, job.name), 0.0
    if move.requested_time and ran.requested_time and not is_turned_away:
        run_time = job.model_copy(update={"workers": workers}).run_time
        risk = rules.payoffs.overrun_chance * run_time / ran.requested_time
    return JobOutcome(
        ran.fraction_done, reason, workers, ran.nice, fee, mean, ticks, wait=wait, risk=risk
    )


def _mean_cores(rules: Rules, result: Result, name: str) -> float:
    # A race is over when its last job ends, and any other round when its time is up.
    span = result.duration if rules.payoffs.scored_on == "finish_time" else rules.ticks
    cores = next(band.cores for band in result.timeline.bands if band.name == name)
    steps = zip(cores, pairwise(result.timeline.edges), strict=True)
    return sum(own * (end - start) for own, (start, end) in steps) / (span or 1)


def _waited_for_memory(result: Result, job: Actor, cores: list[float]) -> bool:
    """With cores in reach and no swapping, only a lack of memory keeps a job from starting."""
    return job.start == 0 and not cores[0] and not result.timeline.cores_lost_to_swap[0]


def _was_crowded(result: Result, job: Actor, cores: list[float], possible: float) -> bool:
    """Whether, at some step, the other user held cores that this job could have used."""
    return any(
        0 < own < possible and others > 0
        for band in result.timeline.bands
        if band.name != job.name
        for own, others in zip(cores, band.cores, strict=True)
    )
