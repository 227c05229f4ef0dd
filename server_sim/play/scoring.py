"""Scoring a round: from how far the jobs got, and what they were worth, to points."""

from collections.abc import Sequence
from itertools import compress
from typing import Literal

from pydantic import BaseModel

from server_sim.play.choices import Role, SeatName
from server_sim.play.draws import Draw
from server_sim.play.rules import Rules
from server_sim.play.trials import SERVER_DOWN, JobOutcome, Situation, Trial, run_trial
from server_sim.results import Chart


class Outcome(BaseModel):
    version: Literal[1] = 1
    scores: dict[SeatName, float]
    trial: Trial


def points(
    rules: Rules, trial: Trial, *, need: bool | Sequence[bool], urgency: int
) -> dict[str, float]:
    """By seat, with LA's even if it has none. `need` is each B's, or that of them all."""
    needs = need if isinstance(need, Sequence) else [need] * rules.light_count
    scores = points_of_all(rules, trial, needs, urgency)
    return dict(zip((*rules.user_seats, "LA"), scores, strict=True))


def points_of_all(
    rules: Rules, trial: Trial, needs: Sequence[bool], urgency: int
) -> tuple[float, ...]:
    """Of A, each B, and LA."""
    if trial.shut_down:
        return (0.0,) * (len(needs) + 2)
    payoffs = rules.payoffs

    def net(job: JobOutcome, worth: float) -> float:
        return worth * (1 - job.risk) - job.fee - payoffs.charge * job.workers

    of_par = rules.heavy.work / rules.work_for_par
    worth = _worth(rules, trial.heavy, Role.A, payoffs.heavy_power, of_par)
    heavy = net(trial.heavy, worth * urgency)
    light = [
        net(job, _worth(rules, job, Role.B, payoffs.light_power) * need)
        for job, need in zip(trial.lights, needs, strict=False)
    ]
    users = (heavy + sum(compress(light, needs))) / (1 + sum(needs))
    return heavy, *light, users - trial.price


def _worth(rules: Rules, job: JobOutcome, role: Role, power: float, of_par: float = 1) -> float:
    payoffs = rules.payoffs
    if payoffs.table:
        return job.payoff
    if payoffs.scored_on == "work":
        return payoffs.full_points * float((job.done * of_par) ** power)
    # A job that is not done is taken to go on at the pace it had.
    return payoffs.full_points * rules.time_alone(role) * job.done / (job.ticks or rules.ticks)


def score(rules: Rules, situation: Situation | None, draw: Draw) -> tuple[Outcome, Chart | None]:
    """There is no situation when the server is down."""
    trial, result = run_trial(rules, situation) if situation else (SERVER_DOWN, None)
    scores = points(rules, trial, need=draw.needs, urgency=draw.urgency)
    outcome = Outcome(scores={seat: scores[seat] for seat in rules.seats}, trial=trial)
    return outcome, result.chart() if result else None
