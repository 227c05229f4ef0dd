"""The penalties of a live game. Each lever's goes on undisturbed while other levers change."""

from collections.abc import Iterator, Mapping
from math import inf
from typing import NamedTuple

from server_sim.engine.building import machine_without_jobs
from server_sim.engine.carry_over import penalties_at
from server_sim.engine.changing_caps import apply_changing_caps, wake_changing_caps
from server_sim.engine.limits import Limits, Penalty
from server_sim.engine.records import Machine
from server_sim.live.allocation import Allocator


class _Watched(NamedTuple):
    """One lever's watches. The machine's clock counts from the tick `since`."""

    limits: Limits
    machine: Machine
    since: int


class PenaltyTracker:
    def __init__(self) -> None:
        self._by_lever: dict[str, _Watched] = {}
        self._users: list[str] = []
        self._without_penalties: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._by_lever)

    def follow(self, setting: Allocator, users: list[str], tick: int) -> None:
        """Penalties carry over to a new lever of their kind, as from one round to the next."""
        earlier = tuple(self.penalties(tick))
        kept = self._by_lever if users == self._users else {}
        if users != self._users:
            self._without_penalties.clear()
        self._by_lever, self._users = {}, users
        for key in sorted(setting.levers - self._without_penalties):
            if not (watched := kept.get(key)):
                limits = setting.watching(key, users, earlier)
                watched = _Watched(limits, machine_without_jobs(limits), tick)
            watched.machine.state.cores = setting.server.cores
            if watched.limits.watches:
                self._by_lever[key] = watched
            else:
                self._without_penalties.add(key)

    def caps(self, tick: int, workers: Mapping[str, float]) -> tuple[dict[str, float], float]:
        """The cap on each user who runs some `workers`, and until which tick those caps hold."""
        lowest, until = dict.fromkeys(workers, inf), inf
        for limits, machine, since in self._by_lever.values():
            state, users = machine.state, dict(zip(limits.user_numbers, machine.users, strict=True))
            state.now = tick - since
            state.workers, state.present_count = sum(workers.values()), len(workers)
            for name, user in users.items():
                user.workers, user.room = workers.get(name, 0.0), inf
                if user.workers:
                    wake_changing_caps(machine, user)
            until = min(until, since + apply_changing_caps(machine))
            lowest = {name: min(cap, users[name].room) for name, cap in lowest.items()}
        return lowest, until

    def penalties(self, tick: int) -> Iterator[Penalty]:
        for limits, _machine, since in self._by_lever.values():
            yield from penalties_at(limits, tick - since)
