"""Keeping the workers and the monitor alive, for as long as they are needed."""

import logging
import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from games.core.child_processes import IN_ITS_OWN_GROUP

SECONDS_BETWEEN_CHECKS = 0.5
SECONDS_BETWEEN_STARTS = 2
SECONDS_KEPT_UNNEEDED = 300
# The exit code of a child that must not be started again.
GIVEN_UP = 78
_SUPERVISOR_PID = "COMMONS_SUPERVISOR_PID"

logger = logging.getLogger(__name__)


class Child(NamedTuple):
    """A module to run, with its arguments and with further variables in its environment."""

    title: str
    words: Sequence[str]
    environment: Mapping[str, str] = {}
    is_needed: Callable[[], bool] = lambda: True


def worker_for(queue: str, is_needed: Callable[[], bool] = lambda: True) -> Child:
    return Child(f"{queue} worker", ["games.embedded.worker", queue], is_needed=is_needed)


@dataclass
class _Supervised:
    child: Child
    process: subprocess.Popen[bytes] | None = None
    started_at: float = -math.inf
    needed_at: float = -math.inf

    def check(self) -> None:
        now = time.monotonic()
        if self.child.is_needed():
            self.needed_at = now
        if now - self.needed_at > SECONDS_KEPT_UNNEEDED:
            self.stop()
        elif now - self.started_at >= SECONDS_BETWEEN_STARTS:
            if self.process and self.process.poll() not in (None, GIVEN_UP):
                logger.warning("The %s stopped, so a new one is starting", self.child.title)
                self.stop()
            if not self.process:
                self.process, self.started_at = _start(self.child), now

    def stop(self) -> None:
        """With no grace: a run that was under way starts again at the next start."""
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None


@contextmanager
def running(children: Sequence[Child]) -> Iterator[None]:
    """Starts each child when it is needed, replaces it if it dies, and stops it once it is idle."""
    supervised, stopping = list(map(_Supervised, children)), threading.Event()

    def watch() -> None:
        while not stopping.is_set():
            for each in supervised:
                each.check()
            stopping.wait(SECONDS_BETWEEN_CHECKS)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for each in supervised:
            each.stop()


def exit_with_supervisor() -> None:
    """For a child, which must end even if the supervisor is killed."""

    def wait() -> None:
        try:
            _wait_for_supervisor()
        finally:
            os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def _wait_for_supervisor() -> None:
    if sys.platform == "win32":
        # There, a thread that reads stdin blocks the loading of libraries such as SciPy's.
        import psutil

        psutil.Process(int(os.environ[_SUPERVISOR_PID])).wait()
    else:
        # The supervisor holds the other end, which closes however it ends.
        os.read(sys.stdin.fileno(), 1)


def _start(child: Child) -> subprocess.Popen[bytes]:
    # -P keeps a folder named `games` in the current directory from being imported.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", *child.words],
        stdin=subprocess.PIPE,
        env={**os.environ, **child.environment, _SUPERVISOR_PID: str(os.getpid())},
        **IN_ITS_OWN_GROUP,
    )
