"""A Celery worker for one queue. It does one run at a time."""

import os
import warnings

from celery.exceptions import SecurityWarning

from games.celery import app
from games.core.child_processes import lower_priority

# A move comes before any run, and a class's debrief before any other run.
NICE = {"class": 3, "short": 12, "long": 17}


def work(queue: str) -> None:
    lower_priority(NICE[queue])
    # Django's checks import every page, and have run when the database was prepared.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # As root, Celery advises a flag that our commands do not have.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    app.start(
        [
            *("--quiet", "worker", "--queues", queue, "--hostname", f"{queue}-{os.getpid()}@%h"),
            *("--pool", "solo", "--loglevel", "WARNING"),
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        ]
    )
