"""Which rule a server should have, by its own log."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from server_sim.errors import InputError
from server_sim.i18n import Sentence
from server_sim.parallel import side_by_side
from server_sim.progress import Progress, part, unwatched
from server_sim.traces.advice.choosing import Check, can_be_recommended, choose, must_be_tried
from server_sim.traces.advice.queue_trials import Fit, QueueRunner, RequestPredictor
from server_sim.traces.advice.request import AdviceRequest, OwnRule
from server_sim.traces.advice.sharing_trials import SharingRunner
from server_sim.traces.advice.trials import PolicyTrial, TrialRunner, mean_of
from server_sim.traces.log import Log, ReadReport
from server_sim.traces.replaying.jobs import load_engine
from server_sim.traces.replaying.pools import Pool
from server_sim.traces.usage import HOUR, Usage, usage_of

REFINEMENTS = 2
AS_GOOD = 1.01
MAX_TIMES_THE_CORES = 16


class Ranked(BaseModel):
    """A family of rules: its `best` setting, and all that were `tried`, in order of their value."""

    name: str
    best: PolicyTrial
    tried: list[PolicyTrial]

    @property
    def standing(self) -> tuple[tuple[bool, bool], float]:
        """As it is shown, so that of two that look alike the simpler stays first."""
        faults, score = self.best.standing
        return faults, round(score, 2)


class Change(BaseModel):
    """A user's mean slowdown today, and with a rule. None if a job never ends.

    `hours_gained` is over all the user's jobs, and below zero for a loss.
    """

    name: str
    is_heavy: bool
    before: float
    after: float | None
    hours_gained: float | None = None


class LogAdvice(BaseModel):
    """Which rule a server should have, by replays of its own log.

    Attributes:
        account: How the log was read.
        usage: Who uses the server, and when.
        question: The request, with the server's size filled in.
        ranking: Each family of policies with its best setting, the best family first.
        left_out: The families that could not be replayed, each with the reason.
        recommended: The name of the family to choose, if there is one.
        changes: Users' mean slowdowns today, and with the recommended rule.
        own: The result of the request's `own_rule`.
        own_changes: Users' mean slowdowns today, and with that one.
        cores_are_given: Whether the request stated the cores.
        cores_to_match: The extra cores with which the light users would do as well with no rule.
        cores_to_keep_up: The extra cores that would end an overload. Each of these two is None if
            there is no need for it, or if no server of a likely size would do.
        check: Whether the rule that did best on the earlier jobs also did better on the later.
        fit: For a queue: the logged waits, beside those of a replay of what the site runs now. If
            they are far apart, nothing is `recommended`.
        pools: For a queue: the groups of nodes that were replayed, each with its own queue.
    """

    version: Literal[1] = 1
    account: ReadReport
    usage: Usage
    question: AdviceRequest
    ranking: list[Ranked]
    left_out: list[tuple[str, Sentence]]
    recommended: str | None
    changes: list[Change]
    own: Ranked | None
    own_changes: list[Change]
    cores_are_given: bool
    cores_to_match: int | None
    cores_to_keep_up: int | None
    check: Check | None = None
    fit: Fit | None = None
    pools: list[Pool] = []

    def named(self, name: str | None) -> Ranked | None:
        """Returns the ranked family with this `name`, or None."""
        return next((each for each in self.ranking if each.name == name), None)

    def rows(self) -> list[dict[str, Any]]:
        """Returns a flat dict for each rule at its best setting. It has `name`, `value`, `score`
        and the rule's figures, which come once more with `gamed_` before their names.
        """
        return [
            {"name": each.name, "value": each.best.value, "score": each.best.score}
            | dict(each.best.logged)
            | {f"gamed_{key}": figure for key, figure in each.best.gamed}
            for each in self.ranking
        ]


def advise(
    log: Log,
    question: AdviceRequest | dict[str, Any] | None = None,
    progress: Progress = unwatched,
    *,
    predict: RequestPredictor | None = None,
) -> LogAdvice:
    """Replays a log under each family of policies, searches its parameter, and recommends one.

    Args:
        log: The jobs, from `read_log`.
        question: An `AdviceRequest`, or its dict. For a batch queue's log, set its `model`.
        progress: Called with the fraction done. It may raise, to stop the work.
        predict: For trying better time requests: `server_sim.labs.acela.predicted_requests`.

    Returns:
        The ranking and the recommendation.

    Raises:
        InputError: If the request does not fit the log.
    """
    question = AdviceRequest.given(question or {}).with_a_model("sharing")
    question.check_fits(log.account)
    log = replace(log, heavy_count=question.heavy_count)
    progress = load_engine(progress)
    is_a_queue = question.model == "queue"
    bench = QueueRunner(log, question, predict) if is_a_queue else SharingRunner(log, question)
    fit = bench.fit() if isinstance(bench, QueueRunner) else None
    own = _own(bench, question.own_rule) if question.own_rule else None
    names = bench.names()
    searches = [partial(_search, bench, name) for name in names]
    found = dict(zip(names, side_by_side(searches, part(progress, 0, 0.9)), strict=True))
    searched = {name: each for name, each in found.items() if isinstance(each, Ranked)}
    left_out = [(n, e.problems[0].cause) for n, e in found.items() if isinstance(e, InputError)]
    if left_out and not searched:
        raise InputError.because(left_out[0][1])

    recommended, check = None, None
    if len(log.names) > 1 and all(name in searched for name in must_be_tried(question)):
        best = {name: each.best for name, each in searched.items()}
        recommended, check = choose(best, question, len(log.user))
    if fit and (fit.is_far_off or not log.account.has_waits):
        recommended = None
    change = searched[recommended] if recommended and recommended != bench.baseline else None
    is_overloaded = "linux" in searched and searched["linux"].best.logged.overloaded
    most = bench.cores * (MAX_TIMES_THE_CORES - 1)

    def matches(cores: int) -> bool:
        assert change is not None
        slowdown = mean_of(bench.replayed("more_capacity", cores).slowdown[~bench.is_heavy])
        return (slowdown or math.inf) <= (change.best.logged.light_slowdown or 0) * AS_GOOD

    def keeps_up(cores: int) -> bool:
        return not bench.replayed("more_capacity", cores).is_overloaded

    last_steps: list[Callable[[Progress], Any]] = [
        lambda report: _fewest(matches, most, report) if change and not is_a_queue else None,
        lambda report: _fewest(keeps_up, most, report) if is_overloaded else None,
        lambda _report: _changes(bench, change, fit) if change else [],
        lambda _report: _changes(bench, own, fit) if own else [],
        lambda _report: usage_of(log),
    ]
    to_match, to_keep_up, changes, own_changes, usage = side_by_side(
        last_steps, part(progress, 0.9, 1)
    )
    memory_gb = bench.server.memory_gb if isinstance(bench, SharingRunner) else question.memory_gb
    pools = bench.pools if isinstance(bench, QueueRunner) else []
    return LogAdvice(
        account=log.account,
        usage=usage,
        question=question.model_copy(update={"cores": bench.cores, "memory_gb": memory_gb}),
        ranking=sorted(searched.values(), key=lambda each: each.standing),
        left_out=left_out,
        recommended=recommended,
        changes=changes,
        own=own,
        own_changes=own_changes,
        cores_are_given=question.cores is not None
        or bool(question.now.partitions and pools and not any(each.is_a_guess for each in pools)),
        cores_to_match=to_match,
        cores_to_keep_up=to_keep_up,
        check=check,
        fit=fit,
        pools=pools,
    )


def _own(bench: TrialRunner, rule: OwnRule) -> Ranked:
    try:
        trial = bench.trial(rule.name, rule.value)
    except InputError as error:
        raise InputError.because(error.problems[0].cause, "own_rule") from None
    return Ranked(name=rule.name, best=trial, tried=[trial])


def _search(bench: TrialRunner, name: str, progress: Progress) -> Ranked | InputError | None:
    """A setting that cannot be replayed is passed over. If none can, it returns why."""
    tried: dict[int, PolicyTrial] = {}
    failure = None
    values = list(bench.values(name))

    def preference(trial: PolicyTrial) -> tuple[bool, tuple[tuple[bool, bool], float]]:
        """A setting that can be recommended comes before one that makes many jobs change."""
        is_fit = can_be_recommended(name, trial, bench.question, len(bench.log.user))
        return not is_fit, trial.early_standing

    expected = len(values) + 2 * REFINEMENTS
    for _pass in range(1 + REFINEMENTS * bench.is_refined(name)):
        # The loosest come first, since a tighter one only piles up more jobs.
        for value in sorted(values, reverse=True):
            progress(len(tried) / expected)
            try:
                tried[value] = bench.trial(name, value)
            except InputError as error:
                failure = error
                break
        if not tried:
            break
        order = sorted(tried)
        at = order.index(best := min(order, key=lambda value: preference(tried[value])))
        halfway = {(best + other) // 2 for other in order[max(0, at - 1) : at + 2]}
        values = list(halfway - tried.keys())
    if not (trials := [tried[value] for value in sorted(tried)]):
        return failure
    return Ranked(name=name, best=min(trials, key=preference), tried=trials)


def _changes(bench: TrialRunner, chosen: Ranked, fit: Fit | None) -> list[Change]:
    log = bench.log
    rules = (bench.baseline, 0), (chosen.name, chosen.best.value)
    slowdowns = [bench.replayed(name, value).slowdown for name, value in rules]
    before, after = (log.by_user(each) / np.bincount(log.user) for each in slowdowns)
    gained = log.by_user((slowdowns[0] - slowdowns[1]) * log.runtime) / HOUR
    if fit:
        gained *= np.where(log.is_heavy, fit.heavy.scale, fit.light.scale)
    return [
        Change(
            name=log.names[n],
            is_heavy=bool(log.is_heavy[n]),
            before=before[n],
            after=after[n] if math.isfinite(after[n]) else None,
            hours_gained=round(gained[n], 6) if math.isfinite(after[n]) else None,
        )
        for n in np.argsort(-log.by_user(log.work), kind="stable")
    ]


def _fewest(is_enough: Callable[[int], bool], most: int, progress: Progress) -> int | None:
    """By halving, to within a hundredth."""
    too_few, enough = -1, min(most, 1_000_000)
    if not is_enough(enough):
        return None
    while enough - too_few > max(1, enough // 100):
        progress(1 - math.log(enough - too_few, most + 2))
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if is_enough(middle) else (middle, enough)
    return enough
