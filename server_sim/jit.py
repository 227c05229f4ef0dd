"""Compiling with numba. It is large, so import a module that uses this only when it is needed."""

import inspect
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from server_sim.progress import Progress

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function, **options: object) -> _Function:
    # numba's cache notices a change in this file only, and not in what the function calls.
    function.__qualname__ += f"_{_digest_of(_package_of(function))}"
    jit = partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return cast(_Function, jit(cache=True)(function))
    except RuntimeError:
        # There is no folder that it may write its cache to.
        return cast(_Function, jit()(function))


def compiled_fastmath(function: _Function) -> _Function:
    """It may add in any order, and may allocate nothing. Both make small loops far quicker."""
    return compiled(function, fastmath={"reassoc", "contract", "nsz"}, _nrt=False)


def compiled_without_allocating(function: _Function) -> _Function:
    """It counts no references, which makes passing many arrays around far quicker."""
    return compiled(function, _nrt=False)


def offer_to_compiled_code(*modules: ModuleType) -> None:
    """Their functions stay plain Python for other callers.

    They may not allocate there, since counting references would take most of their time.
    """
    for function in _functions_of(modules):
        register_jitable(_nrt=False, forceinline=True, error_model="numpy")(function)


@contextmanager
def reporting_compilation(modules: Iterable[ModuleType], progress: Progress) -> Iterator[None]:
    """Tells `progress` what share of the modules' functions has been compiled, if any need be."""
    with event.install_listener("numba:compile", _Counter(set(_functions_of(modules)), progress)):
        yield


class _Counter(event.Listener):
    def __init__(self, functions: set[Callable[..., Any]], progress: Progress) -> None:
        self._left, self._count, self._progress = functions, len(functions), progress
        self._thread = threading.current_thread()

    def on_start(self, _event: event.Event) -> None:
        # Listeners hear of every thread's compiling.
        if threading.current_thread() is self._thread:
            self._progress(1 - len(self._left) / self._count)

    def on_end(self, ended: event.Event) -> None:
        self._left.discard(ended.data["dispatcher"].py_func)


def _functions_of(modules: Iterable[ModuleType]) -> Iterator[Callable[..., Any]]:
    for module in modules:
        for _name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                yield function


def _package_of(function: Callable[..., Any]) -> Path:
    """The folder of its lab, or of the engine. Compiled code calls across that whole package."""
    _top, *names = function.__module__.split(".")
    return Path(__file__).parent.joinpath(*names[: 2 if names[0] == "labs" else 1])


@cache
def _digest_of(folder: Path) -> str:
    sources = [*sorted(folder.rglob("*.py")), *sorted(Path(__file__).parent.glob("*.py"))]
    return f"{zlib.crc32(b''.join(each.read_bytes() for each in sources)):08x}"
