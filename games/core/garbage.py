"""Python's collector of garbage, whose searches stop every thread of a process."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_rarely() -> None:
    """Call it once the process has loaded its code, which is then never searched again.

    A full collection stops every move and every run for as long as it takes. The middle generation
    is searched often, so that it stays small: holding a hall's sockets, it took half a second.
    """
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000, 1, 500)


@contextmanager
def not_collected() -> Iterator[None]:
    """For timing something that makes little garbage, so that no pause of ours is in the times."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def no_full_collections() -> Iterator[None]:
    """Over a large export they stop the heartbeat for so long that the worker is taken for dead."""
    usual = gc.get_threshold()
    gc.set_threshold(*usual[:2], 10**9)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
