"""The penalties of a live game. Each lever's goes on undisturbed while other levers change."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.engine.limits import Demand, Limits, Penalty
from server_sim.live.allocation import Allocator


class _Watched(NamedTuple):
    limits: Limits
    since: int


class PenaltyTracker:
    def __init__(self) -> None:
        self._by_lever: dict[str, _Watched] = {}
        self._users: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._by_lever)

    def follow(self, setting: Allocator, users: list[str], tick: int) -> None:
        """Penalties carry over to a new lever of their kind, as from one round to the next."""
        earlier = tuple(self.penalties(tick))
        kept = self._by_lever if users == self._users else {}
        self._by_lever, self._users = {}, users
        for key in sorted(setting.levers):
            watched = kept.get(key) or _Watched(setting.watching(key, users, earlier), tick)
            watched.limits.server = setting.server
            if watched.limits.watches:
                self._by_lever[key] = watched

    def caps(self, tick: int, users: Sequence[str], workers: Floats) -> tuple[Floats, float]:
        """For those who run something. Also until which tick they hold."""
        lowest, until = np.full(len(users), np.inf), np.inf
        for limits, since in self._by_lever.values():
            demand = Demand(limits.number_users(users), workers, workers.sum(), len(users))
            for watch in limits.watches:
                caps, holds_until = watch.caps(tick - since, demand)
                lowest, until = np.minimum(lowest, caps), min(until, since + holds_until)
        return lowest, until

    def penalties(self, tick: int) -> Iterator[Penalty]:
        for limits, since in self._by_lever.values():
            for watch in limits.watches:
                yield from watch.penalties(tick - since)
