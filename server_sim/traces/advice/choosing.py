"""Which of the rules that were tried to recommend, if any."""

import math
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from server_sim.traces.advice.request import AdviceRequest
from server_sim.traces.advice.trials import PolicyTrial
from server_sim.traces.deploy.linux import RECOMMENDABLE

# A rule that is harder to live with must be better by this much.
WORTH_THE_TROUBLE = 0.03
# A queue's waits vary more, and installing one changes how everyone works.
WORTH_A_CHANGE_TO_A_QUEUE, WORTH_INSTALLING_A_QUEUE = 0.1, 0.25
MOST_JOBS_TO_CHANGE = 0.01


class Check(BaseModel):
    """The family that did best on the earlier jobs, and whether it did better on the later too.

    `gain` is the share by which its score over the later jobs is below that of today's rule.
    """

    name: str
    outcome: Literal["holds", "fails", "too_few_jobs", "fewer_faults"]
    gain: float | None = None


def must_be_tried(question: AdviceRequest) -> tuple[str, ...]:
    """The families without which no rule is recommended."""
    return ("easy+fair_share",) if question.model == "queue" else ("linux", "per_user")


def can_be_recommended(name: str, trial: PolicyTrial, question: AdviceRequest, jobs: int) -> bool:
    """It is free, it can be set as it was replayed, and few jobs have to change for it."""
    if question.model != "queue":
        return name in (*RECOMMENDABLE, "batch_queue") and name != "linux"
    takes_away = name == "fcfs" or (name == "easy" and question.now.fair_share)
    is_a_setting = name not in ("better_requests", "more_nodes")
    return is_a_setting and not takes_away and trial.changed_jobs <= MOST_JOBS_TO_CHANGE * jobs


def choose(
    best: Mapping[str, PolicyTrial], question: AdviceRequest, jobs: int
) -> tuple[str, Check | None]:
    """The simplest rule that is near the best on the earlier jobs, if it holds on the later."""
    baseline = question.baseline
    now = best[baseline]
    eligible = {baseline: now} | {
        name: trial
        for name, trial in best.items()
        if not trial.is_as_now
        and can_be_recommended(name, trial, question, jobs)
        and trial.early_standing
        < (now.faults, now.early_standing[1] * (1 - _margin(name, question)))
    }
    faults, score = min(trial.early_standing for trial in eligible.values())
    good_enough = (faults, score * (1 + WORTH_THE_TROUBLE))
    name = next(name for name, trial in eligible.items() if trial.early_standing <= good_enough)
    if name == baseline:
        return name, None
    if best[name].faults < now.faults:
        return name, Check(name=name, outcome="fewer_faults")
    if now.early_score is None and best[name].early_score is None:
        return name, Check(name=name, outcome="too_few_jobs")
    late = best[name].late_score
    gain = 1 - late / (now.late_score or math.inf) if late else None
    if (gain or 0) > _margin(name, question) / 2:
        return name, Check(name=name, outcome="holds", gain=gain)
    return baseline, Check(name=name, outcome="fails", gain=gain)


def _margin(name: str, question: AdviceRequest) -> float:
    if question.model == "queue":
        return WORTH_A_CHANGE_TO_A_QUEUE
    return WORTH_INSTALLING_A_QUEUE if name == "batch_queue" else WORTH_THE_TROUBLE
