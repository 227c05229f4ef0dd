"""How memory in use sets the pace of work, solved exactly between two events."""

import math
from dataclasses import dataclass

from server_sim.engine.spec import Server, WhenMemoryIsFull

STALLS_AT = 1.5
TOLERANCE = 1e-9
# A falling speed is cut into steps of this size, so that charts show the curve.
_SPEED_STEP = 0.05


@dataclass(frozen=True)
class Pace:
    """A speed of `speed × exp(-decay × ticks)`. Effort is counted in ticks at full speed.

    Under swap, products grow with the work done and speed falls linearly with memory, so the
    speed decays exponentially.
    """

    speed: float = 1.0
    decay: float = 0.0

    def effort_in(self, ticks: float) -> float:
        if self.decay * ticks < 1e-12:
            return self.speed * ticks
        return -self.speed * math.expm1(-self.decay * ticks) / self.decay

    def ticks_for(self, effort: float) -> float:
        if self.speed == 0 or effort == math.inf:
            return math.inf
        speed_lost = effort * self.decay / self.speed
        if speed_lost < 1e-12:
            return effort / self.speed
        return -math.log1p(-speed_lost) / self.decay if speed_lost < 1 - TOLERANCE else math.inf


class Memory:
    """`used` is in GB, and `growth` in GB per tick at full speed."""

    def __init__(self, server: Server) -> None:
        self.size = server.memory_gb or math.inf
        self.when_full = server.when_memory_is_full

    def is_over(self, used: float) -> bool:
        return used > self.size * (1 + TOLERANCE)

    def _is_full(self, used: float) -> bool:
        return used >= self.size * (1 - TOLERANCE)

    def must_kill(self, used: float, growth: float) -> bool:
        return self.when_full == WhenMemoryIsFull.KILL and (
            self.is_over(used) or (self._is_full(used) and growth > 0)
        )

    def pace(self, used: float, growth: float) -> Pace:
        if self.when_full != WhenMemoryIsFull.SWAP or not self._is_full(used):
            return Pace()
        swap = (STALLS_AT - 1) * self.size
        speed = min(1.0, (STALLS_AT * self.size - used) / swap)
        return Pace(speed, growth / swap) if speed > TOLERANCE else Pace(0.0)

    def effort_until_change(self, used: float, growth: float, pace: Pace) -> float:
        if pace.decay and pace.speed > 1.5 * _SPEED_STEP:
            return _SPEED_STEP / pace.decay
        if growth > 0 and not self._is_full(used):
            return (self.size - used) / growth
        return math.inf
