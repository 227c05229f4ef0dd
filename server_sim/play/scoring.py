"""From how far the jobs got, and what they were worth, to points."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import Literal

from pydantic import BaseModel

from server_sim.play.choices import Role
from server_sim.play.rounds import RoundState
from server_sim.play.rules import Rules
from server_sim.play.trials import SERVER_DOWN, Situation, Trial, run_trial
from server_sim.results import Chart

FULL_POINTS = 10.0


class Outcome(BaseModel):
    version: Literal[1] = 1
    scores: dict[Role, float]
    trial: Trial


def points(rules: Rules, trial: Trial, *, need: bool, urgency: int) -> dict[Role, float]:
    return dict(zip(Role, points_of_all(rules, trial, (need,), urgency), strict=True))


def points_of_all(
    rules: Rules, trial: Trial, needs: Sequence[bool], urgency: int
) -> tuple[float, ...]:
    """Of A, each B, and LA.

    Each extra bit of work is worth less to A. To B, half a job is worth next to nothing.
    """
    if trial.shut_down:
        return (0.0,) * (len(needs) + 2)
    of_par = trial.heavy.done * (rules.heavy.work / rules.work_for_par)
    heavy = FULL_POINTS * math.sqrt(of_par) * urgency - trial.heavy.fee
    jobs = zip((trial.light, *trial.other_lights), needs, strict=True)
    light = [FULL_POINTS * job.done**3 * need - job.fee for job, need in jobs]
    users = (heavy + sum(compress(light, needs))) / (1 + sum(needs))
    return heavy, *light, users - trial.price


def score_round(rules: Rules, state: RoundState) -> tuple[Outcome, Chart | None]:
    trial, result = SERVER_DOWN, None
    if not state.server_down:
        trial, result = run_trial(rules, Situation.of(state))
    scores = points(rules, trial, need=state.draw.need, urgency=state.draw.urgency)
    return Outcome(scores=scores, trial=trial), result.chart() if result else None
