"""CLASP's idea for LA: a miss has a price, and a job is saved if that costs less.

No other way meets as many deadlines for the money. Feedback finds the price that holds the target.
"""

from server_sim.live.users import User
from server_sim.pid_controller import Control, Gains, steer
from server_sim.policies import Autopilot

# Prices are counted in what it costs to buy a whole usual job. A game has few, so each weighs much.
GAINS = Gains(integral=0.3, proportional=0.2, smoothing=0.5)
HIGHEST_PRICE = 2.0
FIRST_PRICE = 0.8


class AutopilotController:
    def __init__(self, policy: Autopilot, period: int, usual_work: float) -> None:
        self.policy, self._usual_work = policy, usual_work
        self.cost_of_work = policy.price_per_core / period
        self.jobs = self.missed = 0
        self._control = Control(FIRST_PRICE, FIRST_PRICE)

    @property
    def price(self) -> float:
        """The most points that it would now spend on one job."""
        return self._control.price * self._usual_work * self.cost_of_work

    def cores_for(self, user: User, tick: int, own_pace: float) -> float:
        """Enough to finish just in time, or none. Each worker can still use one core at most."""
        if not (user.task and user.task.due_at):
            return 0.0
        ticks = user.task.due_at - tick
        needed = (user.task.work - user.done) / ticks
        is_worth_it = (needed - own_pace) * ticks <= self._control.price * self._usual_work
        can_be_done = needed <= user.share.workers * (1 + 1e-9)
        return max(needed - own_pace, 0.0) if is_worth_it and can_be_done else 0.0

    def note(self, *, was_missed: bool) -> None:
        self.jobs, self.missed = self.jobs + 1, self.missed + was_missed
        self._control = steer(GAINS, self._control, was_missed - self.policy.target, HIGHEST_PRICE)
