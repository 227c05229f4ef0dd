"""Keeping the workers alive."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

SECONDS_BETWEEN_CHECKS = 2

logger = logging.getLogger(__name__)


@contextmanager
def running_workers(queues: Sequence[str]) -> Iterator[None]:
    workers = [_start(queue) for queue in queues]
    stopping = threading.Event()

    def replace_the_dead() -> None:
        while not stopping.wait(SECONDS_BETWEEN_CHECKS):
            for index, (queue, worker) in enumerate(zip(queues, workers, strict=True)):
                if worker.poll() is not None:
                    logger.warning("The %s worker stopped, so a new one is starting", queue)
                    _stop(worker)
                    workers[index] = _start(queue)

    watcher = threading.Thread(target=replace_the_dead, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for worker in workers:
            _stop(worker)


def _start(queue: str) -> subprocess.Popen[bytes]:
    # -P keeps a folder named `games` in the current directory from being imported.
    # A group of its own keeps Ctrl-C from reaching the worker before it reaches us. A session
    # would too, but Linux may share the cores equally among sessions, whatever their nice.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "games.embedded.worker", queue],
        stdin=subprocess.PIPE,
        process_group=0,
    )


def _stop(worker: subprocess.Popen[bytes]) -> None:
    """With no grace: a run that was under way starts again at the next start."""
    worker.kill()
    worker.communicate()
