"""Queues a run again if its worker has died, or its message was lost."""

from collections import Counter
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext_noop

from games.core import sql
from games.experiments import workers
from games.experiments.models import Run
from games.experiments.runs import change, enqueue, ready, update_whole

MAX_WORKERS_LOST = 3
WORKER_LOST_AFTER = timedelta(seconds=15)
MESSAGE_LOST_AFTER = timedelta(seconds=60)
IDLE_WORKER_TAKES = timedelta(seconds=5)


def requeue_lost_runs(*, after_restart: bool = False) -> None:
    # Building the queries below would be a tenth of an idle server's work.
    if not any(sql.count(Run, status=status.value) for status in Run.UNFINISHED):
        return
    now = timezone.now()
    unfinished = list(ready().filter(status__in=Run.UNFINISHED))
    busy = Counter(run.queue for run in unfinished if run.status == Run.Status.RUNNING)
    idle = workers.alive() - busy if unfinished else busy
    for run in unfinished:
        running = run.status == Run.Status.RUNNING
        patience = WORKER_LOST_AFTER if running else MESSAGE_LOST_AFTER
        if idle[run.queue] and not running:
            patience = IDLE_WORKER_TAKES
        if not after_restart and now - run.heartbeat_at < patience:
            continue
        unchanged = Run.objects.filter(pk=run.pk, status=run.status, heartbeat_at=run.heartbeat_at)
        lost = run.workers_lost + (running and not after_restart)
        if lost >= MAX_WORKERS_LOST:
            error = gettext_noop("The worker stopped each time it tried this run.")
            change(unchanged, status=Run.Status.FAILED, error=error, finished_at=now)
        elif change(
            unchanged, status=Run.Status.QUEUED, progress=0, heartbeat_at=now, workers_lost=lost
        ):
            enqueue(run)
    for part in Run.objects.filter(whole__isnull=False, status=Run.Status.FAILED):
        update_whole(part)
