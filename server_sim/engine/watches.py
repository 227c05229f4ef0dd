"""Caps on cores that change during a run: the two penalties, and the cap that a request lifts.

Each rule returns the cap on its user now, and until when that holds if nothing else happens.
"""

from math import inf

from server_sim.engine.records import ESCALATION, OVERLOAD, TOLERANCE, Machine, User, Watch


def overload(watch: Watch, now: float, period: float, is_over: bool) -> tuple[float, float]:
    """A user who is over an equal share of an overloaded server is capped in the next period."""
    turn_period(watch, now, period)
    watch.is_over = is_over
    watch.was_over_this_period |= is_over
    # While each period would repeat the last, its end is no event.
    repeats = (watch.tier > 0) == watch.was_over_this_period == is_over
    until = inf if repeats else (watch.period_number + 1) * period
    return (watch.cores if watch.tier else inf), until


def is_over_equal_share(own: float, workers: float, users: int, cores: float) -> bool:
    """Whether `own` workers are too many, when so many `users` run `workers` in all."""
    enough = cores * (1 + TOLERANCE)
    return workers > enough and own > enough / users


def turn_period(watch: Watch, now: float, period: float) -> None:
    if now < (watch.period_number + 1) * period:
        return
    number = now // period
    # In any periods that were skipped, the user went on as they were.
    was_over = watch.was_over_this_period if number == watch.period_number + 1 else watch.is_over
    watch.tier = 1 if was_over else 0
    watch.was_over_this_period = watch.is_over and now > number * period
    watch.period_number = number


def escalation(watch: Watch, now: float, workers: float, tiers: list[float]) -> tuple[float, float]:
    """A user's cap drops a tier for each stretch in which they run more workers than the limit."""
    is_over = workers > watch.cores + TOLERANCE
    if is_over != watch.is_over:
        watch.tier = tier_at(watch, now)[0]
        watch.is_over, watch.since = is_over, now
    tier, until = tier_at(watch, now)
    return watch.cores * tiers[watch.first + tier], (until if workers > 0 else inf)


def tier_at(watch: Watch, now: float) -> tuple[int, float]:
    """The tier now, and when it next changes. `watch.tier` is the tier as of `watch.since`."""
    if not watch.is_over:
        lifted_at = watch.since + watch.lifted_after
        return (watch.tier, lifted_at) if watch.tier and now < lifted_at else (0, inf)
    for tier in range(watch.tier, watch.end - watch.first - 1):
        # Times are compared exactly as they are handed out, so rounding cannot stall a run.
        drops_at = watch.since + (tier - watch.tier + 1) * watch.patience
        if now < drops_at:
            return tier, drops_at
    return watch.end - watch.first - 1, inf


def liftable_cap(
    watch: Watch, now: float, period: float, workers: float, requests: list[float]
) -> tuple[float, float]:
    """A request lifts the cap for the rest of the period in which it is made."""
    while watch.first < watch.end and requests[watch.first] <= now:
        watch.lifted_until = (requests[watch.first] // period + 1) * period
        watch.first += 1
    if now < watch.lifted_until and workers > 0:
        return inf, watch.lifted_until
    return watch.cores, inf


def apply_watches(m: Machine) -> float:
    """Lowers the `room` of each watched user, and returns when a cap next changes by itself."""
    state = m.state
    now, period, soonest, kept = state.now, state.period, inf, 0
    for at in range(state.active_watch_count):
        watch = m.watches[m.active_watches[at]]
        user = m.users[watch.user]
        if watch.rule == OVERLOAD:
            users = state.present_count
            is_over = is_over_equal_share(user.workers, state.workers, users, state.cores)
            cap, until = overload(watch, now, period, is_over)
        elif watch.rule == ESCALATION:
            cap, until = escalation(watch, now, user.workers, m.watch_values)
        else:
            cap, until = liftable_cap(watch, now, period, user.workers, m.watch_values)
        user.room, soonest = min(user.room, cap), min(soonest, until)
        # Once a user has left and nothing is due, their watch sleeps until their next job.
        watch.is_active = user.workers > 0 or until < inf
        if watch.is_active:
            m.active_watches[kept] = m.active_watches[at]
            kept += 1
    state.active_watch_count = kept
    return soonest


def wake_watches(m: Machine, user: User) -> None:
    for index in range(user.first_watch, user.end_watch):
        if not m.watches[index].is_active:
            m.watches[index].is_active = True
            m.active_watches[m.state.active_watch_count] = index
            m.state.active_watch_count += 1
