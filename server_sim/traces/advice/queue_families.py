"""The rules that are tried on a batch queue's log, each on top of what the site runs now."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from server_sim.i18n import Phrase, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.traces.advice.policy_families import cores_each, limits_below
from server_sim.traces.log import Log
from server_sim.traces.replaying.pools import Pool
from server_sim.traces.replaying.queue import QueuePlan
from server_sim.traces.usage import HOUR

CURRENT = "current"
TIME_LIMITS = (4, 8, 12, 24, 48, 96, 168, 336)


@dataclass(frozen=True)
class QueueFamily:
    """`values` are tried first, and whole numbers between them if it `is_refined`."""

    title: Phrase
    summary: Phrase
    plan: Callable[[QueuePlan, int], QueuePlan]
    setting: Callable[[int], Phrase] | None = None
    values: Callable[[Log, Sequence[Pool]], Sequence[int]] = lambda _log, _pools: (0,)
    is_refined: bool = False
    is_bought: bool = False


def _time_limits(log: Log, _pools: Sequence[Pool]) -> list[int]:
    """Those that change something, and leave most jobs whole."""
    longest, usual = np.fmax(log.requested_time, log.runtime).max(), np.quantile(log.runtime, 0.75)
    return [hours for hours in TIME_LIMITS if usual <= hours * HOUR < longest]


# Of two that do about as well, the earlier is simpler to live with.
QUEUE_FAMILIES = {
    CURRENT: QueueFamily(
        _("What you have now"), _("The queue as it is set today."), lambda now, _value: now
    ),
    "fcfs": QueueFamily(
        _("First come, first served"),
        _("Jobs start strictly in order of arrival."),
        lambda now, _value: replace(now, backfills=False, has_fair_share=False),
    ),
    "easy": QueueFamily(
        _("Backfilling"),
        _("Jobs start in order of arrival, but one may go ahead if it fits in a gap."),
        lambda now, _value: replace(now, backfills=True, has_fair_share=False),
    ),
    "easy+fair_share": QueueFamily(
        _("Fair share with backfilling"),
        _("The user who has used least goes first, and a job may go ahead if it fits in a gap."),
        lambda now, _value: replace(now, backfills=True, has_fair_share=True),
    ),
    "user_core_limit": QueueFamily(
        _("Core limit"),
        _("A user’s jobs wait while that user holds too many of a partition’s cores."),
        lambda now, cores: replace(now, max_cores_per_user=cores),
        cores_each,
        lambda _log, pools: limits_below(pools[0].cores),
        is_refined=True,
    ),
    "user_gpu_limit": QueueFamily(
        _("GPU limit"),
        _("A user’s jobs wait while that user holds too many of a partition’s GPUs."),
        lambda now, gpus: replace(now, max_gpus_per_user=gpus),
        lambda gpus: _("%(gpus)s GPUs for each user", gpus=numeral(gpus)),
        lambda _log, pools: limits_below(max(pool.gpus for pool in pools)),
        is_refined=True,
    ),
    "time_limit": QueueFamily(
        _("Time limit"),
        _("A longer job must save its state, and join the queue again."),
        lambda now, hours: replace(now, max_seconds=hours * HOUR),
        lambda hours: _("%(hours)s hours for each job", hours=numeral(hours)),
        _time_limits,
    ),
    # `QueueRunner` predicts the requests, and adds them to this plan.
    "better_requests": QueueFamily(
        _("Better time requests"),
        _("Jobs ask for the time that a model predicts from their user’s earlier jobs."),
        lambda now, _value: now,
    ),
    "more_nodes": QueueFamily(
        _("More nodes"),
        _("Every partition gets more cores and GPUs."),
        lambda now, growth: replace(now, growth=growth / 100),
        lambda growth: _("by %(share)s", share=percent(growth / 100)),
        lambda _log, _pools: (10, 25, 50),
        is_bought=True,
    ),
}
