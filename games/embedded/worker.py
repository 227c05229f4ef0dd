"""A Celery worker that lives no longer than the process that started it."""

import os
import sys
import threading
import warnings

from celery.exceptions import SecurityWarning

from games.celery import app

LONG_QUEUE_NICE = 10


def _exit_with_parent() -> None:
    # The parent holds the other end of stdin, and the system closes it however the parent ends.
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def main(queue: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if queue == "long" and hasattr(os, "nice"):
        os.nice(LONG_QUEUE_NICE)
    # As root, Celery advises a flag that `serve` does not have.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    app.start(
        [
            *("--quiet", "worker", "--queues", queue, "--hostname", f"{queue}-{os.getpid()}@%h"),
            *("--pool", "solo", "--loglevel", "WARNING"),
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        ]
    )


if __name__ == "__main__":
    main(sys.argv[1])
