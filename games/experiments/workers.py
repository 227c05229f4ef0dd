"""Which workers are alive, and which are wanted."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from games.core import sql
from games.experiments.models import Run, Worker

SECONDS_BETWEEN_SIGNS = 4
GONE_AFTER = timedelta(seconds=15)

logger = logging.getLogger(__name__)
# The queues whose workers this process starts when there is work for them.
started_on_demand: set[str] = set()


def alive() -> Counter[str]:
    """How many, by queue."""
    seen = Worker.objects.filter(seen_at__gt=timezone.now() - GONE_AFTER)
    return Counter(seen.values_list("queue", flat=True))


def count_wanted(queue: str) -> int:
    """The queue's unfinished runs. It is asked twice a second, so it builds no queryset."""
    try:
        return sum(sql.count(Run, status=each.value, queue=queue) for each in Run.UNFINISHED)
    except Error:
        # The web process reports an outage, and no run can go on during one.
        connection.close()
        return 0


def start_heartbeat(name: str, queues: Collection[str]) -> None:
    def repeat() -> None:
        while True:
            try:
                _show_life(name, queues)
            except (Error, OSError) as error:
                logger.warning("The worker cannot show that it is alive: %s", error)
                connection.close()
            time.sleep(SECONDS_BETWEEN_SIGNS)

    threading.Thread(target=repeat, name="life", daemon=True).start()


def _show_life(name: str, queues: Collection[str]) -> None:
    for queue in queues:
        now, own = timezone.now(), f"{name} {queue}"[-200:]
        if not Worker.objects.filter(name=own).update(seen_at=now):
            Worker.objects.filter(seen_at__lt=now - GONE_AFTER).delete()
            Worker.objects.create(name=own, queue=queue, seen_at=now)
        # For a container's health check, which must not cost a start of Django.
        (settings.DATA_DIR / f"{queue}.alive").touch()
