"""Which workers are alive."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from games.experiments.models import Worker

SECONDS_BETWEEN_SIGNS = 4
GONE_AFTER = timedelta(seconds=15)

logger = logging.getLogger(__name__)


def alive() -> Counter[str]:
    """How many, by queue."""
    seen = Worker.objects.filter(seen_at__gt=timezone.now() - GONE_AFTER)
    return Counter(seen.values_list("queue", flat=True))


def start_heartbeat(name: str, queues: Collection[str]) -> None:
    def repeat() -> None:
        while True:
            try:
                _show_life(name, queues)
            except (Error, OSError) as error:
                logger.warning("The worker cannot show that it is alive: %s", error)
            finally:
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
