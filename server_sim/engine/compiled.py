"""The event loop, compiled by numba. Import this only for a large run, since numba is large."""

import logging
from dataclasses import fields
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np

from server_sim import jit
from server_sim.engine import (
    admission,
    batch_queue,
    changing_caps,
    event_loop,
    heap,
    holdings,
    lanes,
    memory,
    pools,
    recording,
    schedulers,
    workers,
)
from server_sim.engine.records import Machine, State
from server_sim.progress import Progress, part, unwatched

_Record = TypeVar("_Record")
_COMPILER_SHARE = 0.75

logger = logging.getLogger(__name__)

_MODULES = (
    *(admission, batch_queue, event_loop, heap, holdings, lanes),
    *(memory, pools, recording, schedulers, changing_caps, workers),
)
jit.offer_to_compiled_code(*_MODULES)


@jit.compiled_without_allocating
def run(machine: Machine, most_visits: float) -> bool:
    """`event_loop.run`, for a machine from `as_arrays`."""
    return event_loop.run(machine, most_visits)


def load(progress: Progress = unwatched) -> Progress:
    """Makes `run` ready, and returns the part of `progress` that is left for the work itself.

    The first time after installing, the compiler takes some seconds and most of the progress.
    """
    has_compiled = False

    def report(fraction: float) -> None:
        nonlocal has_compiled
        if not has_compiled:
            logger.warning("Compiling the engine for large runs. This is needed only once.")
        has_compiled = True
        progress(fraction * _COMPILER_SHARE)

    nothing = Machine(State(1, 1, 0, 0, 1, 0, False), *([] for _field in Machine._fields[1:]))
    with jit.reporting_compilation(_MODULES, report):
        run(as_arrays(nothing), 0.0)
    return part(progress, _COMPILER_SHARE, 1) if has_compiled else progress


def as_arrays(machine: Machine, **arrays_to_use: Any) -> Machine:
    """The machine with an array for each of its lists: the one given by name, or else a copy."""
    state, *lists = machine._replace(**arrays_to_use)
    arrays = (_array(given, kind) for given, kind in zip(lists, _kinds(), strict=True))
    return Machine(_array([state], State).view(np.recarray)[0], *arrays)


def as_object(record: Any, kind: type[_Record]) -> _Record:
    """A copy of one entry of an array, with Python's own numbers."""
    return kind(*record.item())


def zeros(count: int, kind: type) -> Any:
    """An array to fill a field at a time, in place of a list of this `kind`."""
    return np.zeros(count, _dtype(kind))


def _array(given: Any, kind: type) -> Any:
    dtype = _dtype(kind)
    if dtype.names and isinstance(given, list):
        given = list(map(attrgetter(*dtype.names), given))
    return np.asarray(given, dtype)


@cache
def _kinds() -> list[type]:
    """What each of a machine's lists holds."""
    return [get_args(hint)[0] for hint in list(get_type_hints(Machine).values())[1:]]


@cache
def _dtype(kind: type) -> np.dtype[Any]:
    if kind in (bool, int, float):
        return np.dtype(kind)
    return np.dtype([(each.name, each.type) for each in fields(kind)], align=True)
