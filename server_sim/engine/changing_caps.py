"""Caps on cores that change during a run: the two penalties, and the cap that a request lifts.

Each rule returns the cap on its user now, and until when that holds if nothing else happens.
"""

from math import inf

from server_sim.engine.records import ESCALATION, OVERLOAD, TOLERANCE, ChangingCap, Machine, User


def overload(cap: ChangingCap, now: float, period: float, is_over: bool) -> tuple[float, float]:
    """A user who is over an equal share of an overloaded server is capped in the next period."""
    turn_period(cap, now, period)
    cap.is_over = is_over
    cap.was_over_this_period |= is_over
    # While each period would repeat the last, its end is no event.
    repeats = (cap.tier > 0) == cap.was_over_this_period == is_over
    until = inf if repeats else (cap.period_number + 1) * period
    return (cap.cores if cap.tier else inf), until


def is_over_equal_share(own: float, workers: float, users: int, cores: float) -> bool:
    """Whether `own` workers are too many, when so many `users` run `workers` in all."""
    enough = cores * (1 + TOLERANCE)
    return workers > enough and own > enough / users


def turn_period(cap: ChangingCap, now: float, period: float) -> None:
    if now < (cap.period_number + 1) * period:
        return
    number = now // period
    # In any periods that were skipped, the user went on as they were.
    was_over = cap.was_over_this_period if number == cap.period_number + 1 else cap.is_over
    cap.tier = 1 if was_over else 0
    cap.was_over_this_period = cap.is_over and now > number * period
    cap.period_number = number


def escalation(
    cap: ChangingCap, now: float, workers: float, tiers: list[float]
) -> tuple[float, float]:
    """A user's cap drops a tier for each stretch in which they run more workers than the limit."""
    is_over = workers > cap.cores + TOLERANCE
    if is_over != cap.is_over:
        cap.tier = tier_at(cap, now)[0]
        cap.is_over, cap.since = is_over, now
    tier, until = tier_at(cap, now)
    return cap.cores * tiers[cap.first + tier], (until if workers > 0 else inf)


def tier_at(cap: ChangingCap, now: float) -> tuple[int, float]:
    """The tier now, and when it next changes. `cap.tier` is the tier as of `cap.since`."""
    if not cap.is_over:
        lifted_at = cap.since + cap.lifted_after
        return (cap.tier, lifted_at) if cap.tier and now < lifted_at else (0, inf)
    for tier in range(cap.tier, cap.end - cap.first - 1):
        # Times are compared exactly as they are handed out, so rounding cannot stall a run.
        drops_at = cap.since + (tier - cap.tier + 1) * cap.patience
        if now < drops_at:
            return tier, drops_at
    return cap.end - cap.first - 1, inf


def liftable_cap(
    cap: ChangingCap, now: float, period: float, workers: float, requests: list[float]
) -> tuple[float, float]:
    """A request lifts the cap for the rest of the period in which it is made."""
    while cap.first < cap.end and requests[cap.first] <= now:
        cap.lifted_until = (requests[cap.first] // period + 1) * period
        cap.first += 1
    if now < cap.lifted_until and workers > 0:
        return inf, cap.lifted_until
    return cap.cores, inf


def apply_changing_caps(m: Machine) -> float:
    """Lowers each capped user's `room`, and returns when a cap next changes by itself."""
    state = m.state
    now, period, soonest, kept = state.now, state.period, inf, 0
    for at in range(state.active_cap_count):
        cap = m.changing_caps[m.active_caps[at]]
        user = m.users[cap.user]
        if cap.rule == OVERLOAD:
            users = state.present_count
            is_over = is_over_equal_share(user.workers, state.workers, users, state.cores)
            cores, until = overload(cap, now, period, is_over)
        elif cap.rule == ESCALATION:
            cores, until = escalation(cap, now, user.workers, m.cap_values)
        else:
            cores, until = liftable_cap(cap, now, period, user.workers, m.cap_values)
        user.room, soonest = min(user.room, cores), min(soonest, until)
        # Once a user has left and nothing is due, their cap sleeps until their next job.
        cap.is_active = user.workers > 0 or until < inf
        if cap.is_active:
            m.active_caps[kept] = m.active_caps[at]
            kept += 1
    state.active_cap_count = kept
    return soonest


def wake_changing_caps(m: Machine, user: User) -> None:
    for index in range(user.first_cap, user.end_cap):
        if not m.changing_caps[index].is_active:
            m.changing_caps[index].is_active = True
            m.active_caps[m.state.active_cap_count] = index
            m.state.active_cap_count += 1
