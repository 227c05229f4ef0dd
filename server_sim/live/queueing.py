"""What a live game must remember for a batch queue: who has started, and who has used how much."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from server_sim.engine import records
from server_sim.engine.holdings import usage_of
from server_sim.live.allocation import Allocator, InLine
from server_sim.live.users import User


class QueueMemory:
    def __init__(self) -> None:
        self._accounts: dict[str, records.User] = defaultdict(records.User)
        self._half_life = 1

    def place_of(self, user: User, tick: int, setting: Allocator) -> InLine | None:
        """None if the server has no queue."""
        if not (setting.queue and user.task):
            return None
        # A copy, so that rounding does not depend on how often a screen has asked.
        usage = usage_of(replace(self._accounts[user.name]), tick, setting.queue.half_life)
        return InLine(user.since, user.task.work - user.done, usage, user.holds_cores)

    def note_shares(self, users: Iterable[User], tick: int, setting: Allocator) -> None:
        """Call it whenever the shares have changed. Only use under a queue is counted."""
        self._half_life = setting.queue.half_life if setting.queue else self._half_life
        for user in users:
            account = self._accounts[user.name]
            is_here = bool(setting.queue and user.run and not user.run.is_on_demand)
            usage_of(account, tick, self._half_life)
            user.holds_cores = is_here and user.share.workers > 0
            account.held_cores = user.share.cores * user.holds_cores
