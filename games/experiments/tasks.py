"""The one Celery task, which executes a run."""

from typing import Any

from celery.signals import worker_ready

from games.celery import app
from games.experiments import workers
from games.experiments.execution import execute
from games.experiments.runs import TASK_NAME

execute_run = app.task(name=TASK_NAME)(execute)


def _show_life(sender: Any, **_signal: object) -> None:
    workers.start_heartbeat(sender.hostname, list(app.amqp.queues.consume_from))


worker_ready.connect(_show_life)
