"""A process that computes for the web process, where Python's GIL would make moves wait."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import ParamSpec, TypeVar
from weakref import WeakSet

from games.core import plugins

NICE = 7

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class ProcessPool:
    """A `ProcessPoolExecutor` of one process, which is replaced if it dies.

    The process starts at the first call, and ends with its parent, even one that is killed.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._executor: ProcessPoolExecutor | None = None
        self._is_closed = False
        _pools.add(self)

    def call(
        self,
        function: Callable[_Arguments, _Result],
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Result:
        """Waits for the function's result, or raises its exception. Calls take turns."""
        with self._lock:
            try:
                return self._started().submit(function, *args, **kwargs).result()
            except BrokenProcessPool:
                self.stop()
                return self._started().submit(function, *args, **kwargs).result()

    def stop(self) -> None:
        """Ends the process once its call is done. The next call starts another."""
        executor, self._executor = self._executor, None
        if executor:
            executor.shutdown()

    def _started(self) -> ProcessPoolExecutor:
        if self._is_closed:
            raise BrokenProcessPool("the server is stopping")
        if not self._executor:
            # So that no file in the working folder is imported in place of a library.
            os.environ["PYTHONSAFEPATH"] = "1"
            spawning = multiprocessing.get_context("spawn")
            self._executor = ProcessPoolExecutor(1, spawning, initializer=_prepare_process)
        return self._executor


_pools: WeakSet[ProcessPool] = WeakSet()


def close_all() -> None:
    """For a web process that is stopping. It does not wait for calls that are under way."""
    for pool in _pools:
        pool._is_closed = True
    for process in multiprocessing.active_children():
        process.kill()
    for pool in _pools:
        pool.stop()


def _prepare_process() -> None:
    # Ctrl-C reaches the whole process group, and it is the parent that decides when to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The parent's standard output may be a JSON document.
    sys.stdout = sys.stderr
    if hasattr(os, "nice"):
        os.nice(NICE)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    plugins.load()


def _exit_with_parent() -> None:
    """The executor's own processes outlive a parent that is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
