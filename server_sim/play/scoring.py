"""From how far the jobs got, and what they were worth, to points."""

import math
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
    """Each extra bit of work is worth less to A. To B, half a job is worth next to nothing."""
    if trial.shut_down:
        return dict.fromkeys(Role, 0.0)
    of_par = trial.heavy.done * (rules.heavy.work / rules.work_for_par)
    heavy = FULL_POINTS * math.sqrt(of_par) * urgency - trial.heavy.fee
    light = FULL_POINTS * trial.light.done**3 * need - trial.light.fee
    users = (heavy + light) / 2 if need else heavy
    return {Role.A: heavy, Role.B: light, Role.LA: users - trial.price}


def score_round(rules: Rules, state: RoundState) -> tuple[Outcome, Chart | None]:
    trial, result = SERVER_DOWN, None
    if not state.server_down:
        moves = state.moves[Role.A], state.moves[Role.B]
        situation = Situation(
            state.levers, state.draw.worker_memory_factor, *moves, state.penalties
        )
        trial, result = run_trial(rules, situation)
    scores = points(rules, trial, need=state.draw.need, urgency=state.draw.urgency)
    return Outcome(scores=scores, trial=trial), result.chart() if result else None
