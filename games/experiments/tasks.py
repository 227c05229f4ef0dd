"""The one Celery task, which executes a run."""

from typing import Any

from celery.signals import worker_ready

from games.celery import app
from games.core import garbage
from games.experiments import workers
from games.experiments.execution import execute
from games.experiments.runs import TASK_NAME

execute_run = app.task(name=TASK_NAME)(execute)


def _get_ready(sender: Any, **_signal: object) -> None:
    garbage.collect_rarely()
    workers.start_heartbeat(sender.hostname, list(app.amqp.queues.consume_from))


worker_ready.connect(_get_ready)
