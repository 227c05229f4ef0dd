"""Reading off where each user stands, so that a penalty carries over to the next round."""

from collections.abc import Iterator

from server_sim.engine.changing_caps import tier_at, turn_period
from server_sim.engine.limits import Limits, Penalty
from server_sim.engine.records import ESCALATION, OVERLOAD


def penalties_at(limits: Limits, now: float) -> Iterator[Penalty]:
    """For limits whose changing caps have followed a run up to `now`."""
    names = list(limits.user_numbers)
    for kind, cap in limits.watches:
        if cap.rule == OVERLOAD:
            turn_period(cap, now, limits.period)
            if cap.tier:
                yield Penalty(kind, names[cap.user], cap.cores)
        elif cap.rule == ESCALATION and ((tier := tier_at(cap, now)[0]) or cap.is_over):
            cores, ticks = cap.cores * limits.cap_values[cap.first + tier], now - cap.since
            ticks = ticks % cap.patience if cap.is_over else ticks
            yield Penalty(kind, names[cap.user], cores, tier, cap.is_over, ticks)
