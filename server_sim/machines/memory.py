"""Each process's memory, with what is shared counted once where the system allows it.

Forked workers share most of their memory, so the sum of their resident sizes is far too large.
"""

import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from server_sim.machines.cgroups import Cgroups
from server_sim.machines.processes import Identity, Process, Table, proportional_gb

# Smaller processes are taken at their resident size.
LEAST_GB_MEASURED = 0.01
# About the CPU time that it takes to measure a GB, and the most that is saved up for that.
SECONDS_FOR_A_GB, MOST_SECONDS = 0.01, 1.0


class Held(NamedTuple):
    gb: float
    is_exact: bool


class MemoryMeter:
    """The kernel walks a process's pages to find its proportional size, which is slow.

    So each reading measures those that have waited longest, and keeps the others' proportions.
    """

    def __init__(self, cgroups: Cgroups) -> None:
        self._cgroups, self._seconds_left = cgroups, 0.0
        # Proportional over resident size, or None if Linux would not tell. The oldest comes first.
        self._proportions: dict[Identity, float | None] = {}
        # For each process: how many forks it had, and how many it was one of.
        self._sharers: dict[Identity, tuple[int, int]] = {}
        # The user id whose slice of systemd's a process is in, if it is in its user's.
        self._slices: dict[Identity, int | None] = {}

    def read(self, table: Table, used_gb: float, budget_seconds: float) -> dict[Identity, Held]:
        """`used_gb` is the machine's memory in use."""
        large = {key for key, each in table.items() if each.resident_gb >= LEAST_GB_MEASURED}
        self._seconds_left = min(self._seconds_left + budget_seconds, MOST_SECONDS)
        self._forget_the_outdated(table, large)
        self._measure(table, large)
        known = self._proportions
        # A worker that has not been measured is taken to share as much as its siblings do.
        of_siblings = {_family(table[key]): each for key, each in known.items() if each}
        held = {key: Held(process.resident_gb, True) for key, process in table.items()}
        for key in large:
            proportion = known.get(key) or of_siblings.get(_family(table[key]), 1)
            held[key] = Held(table[key].resident_gb * proportion, known.get(key) is not None)
        unsure = [key for key in large if not held[key].is_exact]
        slices = self._slices
        self._slices = {k: slices[k] if k in slices else self._slice_of(k[0]) for k in unsure}
        by_slice = defaultdict(list)
        for key, uid in self._slices.items():
            by_slice[uid].append(key)
        for uid, keys in by_slice.items():
            if uid is not None and (size := self._cgroups.memory_of_user(uid)):
                _cut_to_fit(held, table, keys, size)
        # Mapped files are resident without being "in use", so the rest always keep some room.
        exact = sum(each.gb for each in held.values() if each.is_exact)
        _cut_to_fit(held, table, unsure, max(used_gb - exact, used_gb / 2))
        return held

    def _forget_the_outdated(self, table: Table, large: set[Identity]) -> None:
        """A proportion changes when a process that shares the memory is forked, or ends."""
        forks = Counter(table[key].parent for key in large if table[key].is_a_fork)
        now = {k: (forks[k[0]], table[k].is_a_fork * forks[table[k].parent]) for k in large}
        self._proportions = {
            key: proportion
            for key, proportion in self._proportions.items()
            if now.get(key) == self._sharers[key] or (key in now and proportion is None)
        }
        self._sharers = now

    def _measure(self, table: Table, large: set[Identity]) -> None:
        known = self._proportions
        new = sorted(large - known.keys(), key=lambda key: -table[key].resident_gb)
        one_of_each_family = {_family(table[key]): key for key in new}.values()
        again = (key for key, proportion in known.items() if proportion is not None)
        is_saving_up = False
        for key in dict.fromkeys([*one_of_each_family, *new, *again]):
            if self._seconds_left <= 0 or (is_saving_up and key in known):
                break
            if (cost := table[key].resident_gb * SECONDS_FOR_A_GB) > self._seconds_left:
                is_saving_up |= cost <= MOST_SECONDS
                continue
            began_at, size = time.thread_time(), proportional_gb(key[0])
            self._seconds_left -= time.thread_time() - began_at
            known.pop(key, None)
            known[key] = None if size is None else min(size / table[key].resident_gb, 1)

    def _slice_of(self, pid: int) -> int | None:
        with suppress(OSError):
            uid = Path(f"/proc/{pid}").stat().st_uid
            return uid if self._cgroups.is_in_slice_of(uid, pid) else None
        return None


def _family(process: Process) -> tuple[str, int, bool]:
    return process.user, process.parent, process.is_a_fork


def _cut_to_fit(
    held: dict[Identity, Held], table: Table, keys: list[Identity], most_gb: float
) -> None:
    """Forks are cut first, since only they share much. A user holds their largest in any case."""
    largest = {table[key].user: key for key in sorted(keys, key=lambda key: held[key].gb)}
    forks = [key for key in keys if table[key].is_a_fork and key != largest[table[key].user]]
    others = list(set(keys).difference(forks))
    _scale_to_fit(held, forks, max(0, most_gb - sum(held[key].gb for key in others)))
    _scale_to_fit(held, others, most_gb)


def _scale_to_fit(held: dict[Identity, Held], keys: list[Identity], most_gb: float) -> None:
    if (total := sum(held[key].gb for key in keys)) > most_gb:
        for key in keys:
            held[key] = Held(held[key].gb * most_gb / total, False)
