"""How the memory in use sets the pace of work, solved exactly between two events.

Effort is counted in ticks at full speed, and `growth` in GB for each tick of effort. Under swap,
products grow with the work done and the speed falls linearly with memory. So the speed decays
exponentially: after some ticks it is `speed × exp(-decay × ticks)`.
"""

from math import expm1, inf, log1p

from server_sim.engine.records import KILL, SWAP, TOLERANCE, State

STALLS_AT = 1.5
# A falling speed is cut into steps of this size, so that charts show the curve.
_SPEED_STEP = 0.05


def is_over(state: State, used: float) -> bool:
    return used > state.memory * (1 + TOLERANCE)


def is_full(state: State, used: float) -> bool:
    return used >= state.memory * (1 - TOLERANCE)


def must_kill(state: State, used: float, growth: float) -> bool:
    return state.when_memory_is_full == KILL and (
        is_over(state, used) or (is_full(state, used) and growth > 0)
    )


def pace(state: State, used: float, growth: float) -> tuple[float, float]:
    """The speed of all work, from 0 to 1, and its decay."""
    if state.when_memory_is_full != SWAP or not is_full(state, used):
        return 1.0, 0.0
    swap = (STALLS_AT - 1) * state.memory
    speed = min(1.0, (STALLS_AT * state.memory - used) / swap)
    return (speed, growth / swap) if speed > TOLERANCE else (0.0, 0.0)


def effort_until_pace_changes(state: State, used: float, growth: float) -> float:
    if growth == 0:
        return inf
    if not is_full(state, used):
        return (state.memory - used) / growth
    speed, decay = pace(state, used, growth)
    return _SPEED_STEP / decay if decay > 0 and speed > 1.5 * _SPEED_STEP else inf


def effort_in(ticks: float, speed: float, decay: float) -> float:
    if decay * ticks < 1e-12:
        return speed * ticks
    return -speed * expm1(-decay * ticks) / decay


def ticks_for(effort: float, speed: float, decay: float) -> float:
    if speed == 0 or effort == inf:
        return inf
    speed_lost = effort * decay / speed
    if speed_lost < 1e-12:
        return effort / speed
    return -log1p(-speed_lost) / decay if speed_lost < 1 - TOLERANCE else inf
