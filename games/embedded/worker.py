"""A Celery worker that lives no longer than the process that started it."""

import sys

from games.embedded.supervisor import exit_with_supervisor
from games.operations.worker import work

if __name__ == "__main__":
    exit_with_supervisor()
    work(sys.argv[1])
