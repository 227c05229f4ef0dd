"""Reading off where each user stands, so that a penalty carries over to the next round."""

from collections.abc import Iterator

from server_sim.engine.limits import Limits, Penalty
from server_sim.engine.records import ESCALATION, OVERLOAD
from server_sim.engine.watches import tier_at, turn_period


def penalties_at(limits: Limits, now: float) -> Iterator[Penalty]:
    """For limits whose watches have followed a run up to `now`."""
    names = list(limits.user_numbers)
    for kind, watch in limits.watches:
        if watch.rule == OVERLOAD:
            turn_period(watch, now, limits.period)
            if watch.tier:
                yield Penalty(kind, names[watch.user], watch.cores)
        elif watch.rule == ESCALATION and ((tier := tier_at(watch, now)[0]) or watch.is_over):
            cores, ticks = watch.cores * limits.watch_values[watch.first + tier], now - watch.since
            ticks = ticks % watch.patience if watch.is_over else ticks
            yield Penalty(kind, names[watch.user], cores, tier, watch.is_over, ticks)
