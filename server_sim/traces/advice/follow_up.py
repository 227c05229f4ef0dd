"""Did it work? The waits after a change, beside what was predicted, allowing for the load."""

import math
from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from server_sim.engine.arrays import Flags, Floats
from server_sim.errors import InputError
from server_sim.i18n import numeral
from server_sim.i18n import phrase as _
from server_sim.progress import Progress, unwatched
from server_sim.traces.advice.queue_families import QUEUE_FAMILIES
from server_sim.traces.advice.queue_trials import WAIT_THAT_MATTERS, QueueRunner
from server_sim.traces.advice.request import AdviceRequest, Model
from server_sim.traces.advice.sharing_trials import SharingRunner
from server_sim.traces.advice.trials import TrialRunner
from server_sim.traces.log import Log, ReadReport
from server_sim.traces.replaying.jobs import load_engine
from server_sim.traces.replaying.pools import Pool, pools_of
from server_sim.traces.setup import Setup
from server_sim.traces.usage import DAY, HOUR

FEWEST_JOBS = 40
MOST_OVERLAP = 0.1
# Jobs that are near in time wait alike, so the interval is over stretches of each period.
STRETCHES = 6
# Student's t for 95%, with the degrees of freedom of one period.
T_95 = 2.57
# So that a replay with no error still has an interval, of about 1% either way.
LEAST_MARGIN = 0.01
SLOWING_THAT_MATTERS = 180


class Comparison(BaseModel):
    """Seconds of waiting: for each job in a queue, or else for each hour of run time.

    Attributes:
        before: As logged before the change.
        without_change: What the later load would have brought under the earlier rule.
        predicted: What the later load should bring under the new rule.
        observed: As logged after the change.
        least: With `most`, a 95% interval for `without_change`.
    """

    before: float
    without_change: float
    predicted: float
    observed: float
    least: float
    most: float

    @property
    def outcome(self) -> Literal["better", "worse", "unclear"]:
        if self.observed < self.least:
            return "better"
        return "worse" if self.observed > self.most else "unclear"


class Period(BaseModel):
    jobs: int
    days: float
    load: float


class FollowUp(BaseModel):
    """What became of a change to a server.

    Attributes:
        question: The request. Its `own_rule` is the change, and `now` what ran before it.
        before: The size of the log from before the change.
        after: The size of the log from after it.
        groups: For "light" and "heavy" users, if they have enough jobs in both periods.
    """

    version: Literal[1] = 1
    question: AdviceRequest
    before: Period
    after: Period
    groups: dict[Literal["light", "heavy"], Comparison]


def split_log(log: Log, changed_on: date) -> tuple[Log, Log]:
    """Splits a log at the start of a day.

    Args:
        log: The jobs, from `read_log`.
        changed_on: The first day with the new rule, as a `datetime.date`.

    Returns:
        The jobs that came before that day, and the rest.

    Raises:
        InputError: If the log has no dates, or too few jobs on one side.
    """
    if log.origin is None:
        raise InputError.because(_("the log has no dates, so give two logs"), "changed_on")
    midnight = datetime(changed_on.year, changed_on.month, changed_on.day, tzinfo=UTC).timestamp()
    is_before = log.origin + log.submit < midnight
    if min(is_before.sum(), (~is_before).sum()) < FEWEST_JOBS:
        first, last = (datetime.fromtimestamp(log.origin + at, UTC) for at in log.submit[[0, -1]])
        cause = _(
            "needs %(least)s jobs before it and as many after it. The log runs from %(first)s to "
            "%(last)s",
            least=FEWEST_JOBS,
            first=str(first.date()),
            last=str(last.date()),
        )
        raise InputError.because(cause, "changed_on")
    return log.part(is_before), log.part(~is_before)


def follow_up(
    before: Log,
    after: Log,
    question: AdviceRequest | dict[str, Any],
    progress: Progress = unwatched,
) -> FollowUp:
    """Compares the waits after a change with those that the same load would have had without it.

    Args:
        before: The jobs from before the change. They tell who the heavy users are.
        after: The jobs from after it. Two logs with dates are put in order.
        question: An `AdviceRequest`, or its dict. Its `own_rule` is the change that was made.
        progress: Called with the fraction done. It may raise, to stop the work.

    Returns:
        The predicted and the observed waits of each group.

    Raises:
        InputError: If the logs do not show how long jobs waited, or have too few jobs.
    """
    question = AdviceRequest.given(question).with_a_model("sharing")
    check_can_follow_up(question)
    assert question.own_rule is not None
    question.check_fits(before.account)
    before, after = _in_order(before, after)
    before = replace(before, heavy_count=question.heavy_count, heavy_names=None)
    heavy = {name.casefold() for name in compress(before.names, before.is_heavy)}
    after = replace(after, heavy_names=frozenset(n for n in after.names if n.casefold() in heavy))
    progress = load_engine(progress)
    earlier, later = _runners(before, after, question)
    first = _waits(earlier, earlier.baseline, 0)
    progress(0.3)
    second = _waits(later, later.baseline, 0)
    predicted = _waits(later, question.own_rule.name, question.own_rule.value)
    groups: dict[Any, Comparison] = {}
    for group, is_heavy in (("light", False), ("heavy", True)):
        jobs = earlier.is_heavy == is_heavy, later.is_heavy == is_heavy
        if min(each.sum() for each in jobs) >= FEWEST_JOBS:
            groups[group] = _compared(first.of(jobs[0]), second.of(jobs[1]), predicted.of(jobs[1]))
    if not groups:
        cause = _(
            "no group of users has %(least)s jobs in both periods", least=numeral(FEWEST_JOBS)
        )
        raise InputError.because(cause)
    return FollowUp(
        question=question.model_copy(update={"cores": earlier.cores}),
        before=_period(before, earlier.cores),
        after=_period(after, earlier.cores),
        groups=groups,
    )


def _in_order(one: Log, other: Log) -> tuple[Log, Log]:
    if one.origin is None or other.origin is None:
        return one, other
    spans = {log: (log.origin or 0) + log.submit[[0, -1]] for log in (one, other)}
    before, after = sorted((one, other), key=lambda log: spans[log][0])
    # A log also has the jobs that were still running on its first day.
    if np.mean((after.origin or 0) + after.submit < spans[before][1]) > MOST_OVERLAP:
        cause = _(
            "the two logs cover the same days. Use the later alone, with the day of the change"
        )
        raise InputError.because(cause)
    return before, after


def shows_waits(account: ReadReport, model: Model | None) -> bool:
    """Whether the log has the waits that this model is compared with."""
    return account.has_waits if model == "queue" else account.is_of_samples


def check_can_follow_up(question: AdviceRequest) -> None:
    if (rule := question.own_rule) is None:
        raise InputError.because(_("say which rule you brought in"), "own_rule")
    if rule.name in (question.baseline, _stated_family(question.now)):
        raise InputError.because(_("is what you have said that you ran before"), "own_rule")
    if rule.name == "better_requests":
        cause = _(
            "the later log has the better requests in it, so there is nothing to compare with"
        )
        raise InputError.because(cause, "own_rule")
    if rule.name in ("more_nodes", "more_capacity") and not (
        question.cores or question.now.partitions
    ):
        raise InputError.because(_("give the cores that you had before"), "cores")


def _stated_family(now: Setup) -> str | None:
    """The queue's rule that the site has said that it runs, if it is one."""
    if now.fair_share and now.backfilling is not False:
        return "easy+fair_share"
    return "easy" if now.backfilling else None


class _Waits(NamedTuple):
    """Each job's seconds of waiting, and how much it counts in a mean."""

    logged: Floats
    replayed: Floats
    weight: Floats
    negligible: float

    def of(self, jobs: Flags) -> "_Waits":
        return _Waits(self.logged[jobs], self.replayed[jobs], self.weight[jobs], self.negligible)

    def mean(self, seconds: Floats) -> float:
        return float(seconds.sum() / self.weight.sum())

    @property
    def error(self) -> float:
        """The logarithm of how many times longer the logged waits are than the replayed."""
        logged, replayed = (
            self.mean(each) + self.negligible for each in (self.logged, self.replayed)
        )
        return math.log(logged / replayed)

    @property
    def variance(self) -> float:
        """Of the `error`, by the jackknife."""
        stretch = np.arange(len(self.logged)) * STRETCHES // len(self.logged)
        return (STRETCHES - 1) * float(
            np.var([self.of(stretch != n).error for n in range(STRETCHES)])
        )


def _compared(before: _Waits, after: _Waits, with_the_rule: _Waits) -> Comparison:
    """The replay is taken to be wrong by the same factor after the change as before it."""

    def corrected(waits: _Waits, error: float) -> float:
        return max(
            (waits.mean(waits.replayed) + waits.negligible) * math.exp(error) - waits.negligible, 0
        )

    margin = T_95 * math.sqrt(before.variance + after.variance)
    return Comparison(
        before=before.mean(before.logged),
        without_change=corrected(after, before.error),
        predicted=corrected(with_the_rule, before.error),
        observed=after.mean(after.logged),
        least=corrected(after, before.error - margin - LEAST_MARGIN),
        most=corrected(after, before.error + margin + LEAST_MARGIN),
    )


def _waits(runner: TrialRunner, name: str, value: int) -> _Waits:
    log = runner.log
    replayed = ((runner.replayed(name, value).slowdown - 1) * log.runtime).clip(0)
    if not np.isfinite(replayed).all():
        raise InputError.because(_("under it, some jobs would never end"), "own_rule")
    if runner.question.model == "queue":
        return _Waits(log.wait - log.held, replayed, np.ones(len(replayed)), WAIT_THAT_MATTERS)
    return _Waits(log.slowed, replayed, log.runtime / HOUR, SLOWING_THAT_MATTERS)


def _runners(before: Log, after: Log, question: AdviceRequest) -> tuple[TrialRunner, TrialRunner]:
    """Both periods are replayed on a server of the same size."""
    logs = before, after
    if question.model != "queue":
        if before.account.is_of_a_queue:
            cause = _(
                "is a rule for a server with no queue. A queue’s rules are: %(names)s",
                names=", ".join(list(QUEUE_FAMILIES)[1:]),
            )
            raise InputError.because(cause, "own_rule")
        if not all(log.account.is_of_samples for log in logs):
            cause = _(
                "with no queue, only samples show how long jobs waited for a core. Record them "
                "with server-sim record"
            )
            raise InputError.because(cause, "own_rule")
        cores = question.cores or max(log.account.cores for log in logs)
        sized = question.model_copy(update={"cores": cores})
        return SharingRunner(before, sized), SharingRunner(after, sized)
    if not all(log.account.has_starts for log in logs):
        raise InputError.because(_("a log does not show when its jobs started"))
    largest: dict[tuple[str, ...], Pool] = {}
    own = [pools_of(log, question.now.partitions, question.cores, question.gpus) for log in logs]
    for pool in (*own[0], *own[1]):
        other = largest.get(pool.partitions, pool)
        sizes = {"cores": max(pool.cores, other.cores), "gpus": max(pool.gpus, other.gpus)}
        largest[pool.partitions] = pool.model_copy(update=sizes)
    earlier, later = ([largest[pool.partitions] for pool in pools] for pools in own)
    return QueueRunner(before, question, pools=earlier), QueueRunner(after, question, pools=later)


def _period(log: Log, cores: int) -> Period:
    seconds = max(float(np.ptp(log.submit)), 1)
    return Period(jobs=len(log.user), days=seconds / DAY, load=log.work.sum() / seconds / cores)
