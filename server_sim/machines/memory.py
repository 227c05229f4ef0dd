"""Each process's memory, with what is shared counted once where the system allows it.

Forked workers share most of their memory, so the sum of their resident sizes is far too large.
"""

import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from server_sim.machines.cgroups import Cgroups
from server_sim.machines.processes import Identity, Table, proportional_gb

# Smaller processes are taken at their resident size.
LEAST_GB_MEASURED = 0.01


class Held(NamedTuple):
    gb: float
    is_exact: bool


class MemoryMeter:
    """The kernel walks a process's pages to find its proportional size, which is slow.

    So each reading measures those that have waited longest, and keeps the others' proportions.
    """

    def __init__(self, cgroups: Cgroups) -> None:
        self._cgroups = cgroups
        # Proportional over resident size, or None if Linux would not tell. The oldest comes first.
        self._proportions: dict[Identity, float | None] = {}
        # The user id whose slice of systemd's a process is in, if it is in its user's.
        self._slices: dict[Identity, int | None] = {}

    def read(self, table: Table, used_gb: float, budget_seconds: float) -> dict[Identity, Held]:
        """`used_gb` is the machine's memory in use."""
        large = {key for key, each in table.items() if each.resident_gb >= LEAST_GB_MEASURED}
        self._measure(table, large, time.thread_time() + budget_seconds)
        held = {}
        for key, process in table.items():
            proportion = self._proportions.get(key) if key in large else 1
            held[key] = Held(process.resident_gb * (proportion or 1), proportion is not None)
        unsure = [key for key in large if not held[key].is_exact]
        by_slice = defaultdict(list)
        for key in unsure:
            by_slice[self._slices.get(key)].append(key)
        for uid, keys in by_slice.items():
            if uid is not None and (size := self._cgroups.memory_of_user(uid)):
                _scale_to_fit(held, keys, size)
        # Mapped files are resident without being "in use", so the rest always keep some room.
        exact = sum(each.gb for each in held.values() if each.is_exact)
        _scale_to_fit(held, unsure, max(used_gb - exact, used_gb / 2))
        return held

    def _measure(self, table: Table, large: set[Identity], stop_at: float) -> None:
        known = self._proportions = {k: v for k, v in self._proportions.items() if k in large}
        self._slices = {k: v for k, v in self._slices.items() if k in large}
        new = sorted(large - known.keys(), key=lambda key: -table[key].resident_gb)
        for key in [*new, *(key for key, proportion in known.items() if proportion is not None)]:
            size = proportional_gb(key[0])
            known.pop(key, None)
            known[key] = None if size is None else min(size / table[key].resident_gb, 1)
            if size is None:
                self._slices[key] = self._slice_of(key[0])
            if time.thread_time() > stop_at:
                break

    def _slice_of(self, pid: int) -> int | None:
        with suppress(OSError):
            uid = Path(f"/proc/{pid}").stat().st_uid
            return uid if self._cgroups.is_in_slice_of(uid, pid) else None
        return None


def _scale_to_fit(held: dict[Identity, Held], keys: list[Identity], most_gb: float) -> None:
    if (total := sum(held[key].gb for key in keys)) > most_gb:
        for key in keys:
            held[key] = Held(held[key].gb * most_gb / total, False)
