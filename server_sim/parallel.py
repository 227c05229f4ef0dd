"""Running compiled code on several threads. It lets go of Python's lock while it runs."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import partial
from statistics import fmean
from threading import Event
from typing import TypeVar

from server_sim.progress import Progress

THREADS = 2
# Each thread holds its own copy of a log's jobs, and more would mostly wait for Python's lock.
MAX_THREADS = 4
_SECONDS_BETWEEN_REPORTS = 0.05

_Given = TypeVar("_Given")
_Made = TypeVar("_Made")


def parallel_map(function: Callable[[_Given], _Made], given: Iterable[_Given]) -> list[_Made]:
    """The order is kept, so that sums are repeatable."""
    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(function, given))


def side_by_side(tasks: Sequence[Callable[[Progress], _Made]], progress: Progress) -> list[_Made]:
    """Runs the tasks on the machine's cores, and returns their results in order.

    Only the caller's thread calls `progress`. If that raises, each task stops at its next report.
    """
    fractions, is_stopped = [0.0] * len(tasks), Event()

    def report(at: int, fraction: float) -> None:
        if is_stopped.is_set():
            raise CancelledError
        fractions[at] = fraction

    def run(at: int) -> _Made:
        report(at, 0.0)
        made = tasks[at](partial(report, at))
        fractions[at] = 1.0
        return made

    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as threads:
        futures = [threads.submit(run, at) for at in range(len(tasks))]
        try:
            is_done = not tasks
            while not is_done:
                is_done = not wait(futures, _SECONDS_BETWEEN_REPORTS).not_done
                progress(fmean(fractions))
        finally:
            is_stopped.set()
    return [future.result() for future in futures]
