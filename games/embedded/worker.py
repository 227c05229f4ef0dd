"""A Celery worker that lives no longer than the process that started it."""

import os
import sys
import threading

from games.operations.worker import work


def _exit_with_parent() -> None:
    # The parent holds the other end of stdin, and the system closes it however the parent ends.
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    work(sys.argv[1])
