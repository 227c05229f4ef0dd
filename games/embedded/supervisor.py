"""Keeping one worker alive for each queue."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_CHECKS = 2

logger = logging.getLogger(__name__)


@contextmanager
def running_workers(queues: Iterable[str]) -> Iterator[None]:
    workers = {queue: _start(queue) for queue in queues}
    stopping = threading.Event()

    def replace_the_dead() -> None:
        while not stopping.wait(SECONDS_BETWEEN_CHECKS):
            for queue, worker in workers.items():
                if worker.poll() is not None:
                    logger.warning("The %s worker stopped, so a new one is starting", queue)
                    _stop(worker)
                    workers[queue] = _start(queue)

    watcher = threading.Thread(target=replace_the_dead, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for worker in workers.values():
            _stop(worker)


def _start(queue: str) -> subprocess.Popen[bytes]:
    # -P keeps a folder named `games` in the current directory from being imported.
    # A session of its own keeps Ctrl-C from reaching the worker before it reaches us.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "games.embedded.worker", queue],
        stdin=subprocess.PIPE,
        start_new_session=True,
    )


def _stop(worker: subprocess.Popen[bytes]) -> None:
    """With no grace: a run that was under way starts again at the next start."""
    worker.kill()
    worker.communicate()
