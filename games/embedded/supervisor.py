"""Keeping the workers and the monitor alive."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

SECONDS_BETWEEN_CHECKS = 2
# The exit code of a child that must not be started again.
GIVEN_UP = 78

logger = logging.getLogger(__name__)


class Child(NamedTuple):
    """A module to run, with its arguments and with further variables in its environment."""

    title: str
    words: Sequence[str]
    environment: Mapping[str, str] = {}


def workers_for(queues: Sequence[str]) -> list[Child]:
    return [Child(f"{queue} worker", ["games.embedded.worker", queue]) for queue in queues]


@contextmanager
def running(children: Sequence[Child]) -> Iterator[None]:
    processes = [_start(child) for child in children]
    stopping = threading.Event()

    def replace_the_dead() -> None:
        while not stopping.wait(SECONDS_BETWEEN_CHECKS):
            for index, (child, process) in enumerate(zip(children, processes, strict=True)):
                if (code := process.poll()) is not None and code != GIVEN_UP:
                    logger.warning("The %s stopped, so a new one is starting", child.title)
                    _stop(process)
                    processes[index] = _start(child)

    watcher = threading.Thread(target=replace_the_dead, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for process in processes:
            _stop(process)


def exit_with_supervisor() -> None:
    """For a child. The supervisor holds the other end of stdin, which closes however it ends."""

    def wait() -> None:
        while os.read(sys.stdin.fileno(), 1):
            pass
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def _start(child: Child) -> subprocess.Popen[bytes]:
    # -P keeps a folder named `games` in the current directory from being imported.
    # A group of its own keeps Ctrl-C from reaching the child before it reaches us. A session
    # would too, but Linux may share the cores equally among sessions, whatever their nice.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", *child.words],
        stdin=subprocess.PIPE,
        env=os.environ | dict(child.environment),
        process_group=0,
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With no grace: a run that was under way starts again at the next start."""
    process.kill()
    process.communicate()
