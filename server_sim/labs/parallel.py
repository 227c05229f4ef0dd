"""Running compiled code on two threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

THREADS = 2

_Given = TypeVar("_Given")
_Made = TypeVar("_Made")


def parallel_map(function: Callable[[_Given], _Made], given: Iterable[_Given]) -> list[_Made]:
    """Compiled code lets go of Python's lock. The order is kept, so that sums are repeatable."""
    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(function, given))
