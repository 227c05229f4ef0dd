"""A process that computes for the web process, where Python's GIL would make moves wait."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import ParamSpec, TypeVar
from weakref import WeakSet

from games.core import garbage, plugins
from games.core.child_processes import lower_priority
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _

NICE = 7

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class PoolClosedError(RefusedError):
    """The web process is stopping."""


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
        work = partial(function, *args, **kwargs)
        with self._lock:
            try:
                return self._submit(work).result()
            except BrokenProcessPool:
                self.stop()
                return self._submit(work).result()

    def stop(self) -> None:
        """Ends the process once its call is done. The next call starts another."""
        executor, self._executor = self._executor, None
        if executor:
            executor.shutdown()

    def _submit(self, work: Callable[[], _Result]) -> Future[_Result]:
        if self._is_closed:
            raise PoolClosedError("busy", _("The server is busy. Try again in a moment."))
        if not self._executor:
            # So that no file in the working folder is imported in place of a library.
            os.environ["PYTHONSAFEPATH"] = "1"
            _leave_a_lost_working_folder()
            spawning = multiprocessing.get_context("spawn")
            self._executor = ProcessPoolExecutor(1, spawning, initializer=_prepare_process)
        with _ctrl_c_blocked():
            return self._executor.submit(work)


_pools: WeakSet[ProcessPool] = WeakSet()


def close_all() -> None:
    """For a web process that is stopping. It does not wait for calls that are under way."""
    for pool in _pools:
        pool._is_closed = True
    for process in multiprocessing.active_children():
        process.kill()
    for pool in _pools:
        pool.stop()


def _leave_a_lost_working_folder() -> None:
    """A spawned process changes into it, and fails if it is deleted or closed to this user."""
    try:
        os.chdir(Path.cwd())
    except OSError:
        os.chdir(os.sep)


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A new process inherits this, so Ctrl-C cannot interrupt it before it is prepared."""
    if sys.platform == "win32":
        yield
        return
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _prepare_process() -> None:
    # Ctrl-C reaches the whole process group, and it is the parent that decides when to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The parent's standard output may be a JSON document.
    sys.stdout = sys.stderr
    lower_priority(NICE)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    plugins.load()
    garbage.collect_rarely()


def _exit_with_parent() -> None:
    """The executor's own processes outlive a parent that is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
