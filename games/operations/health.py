"""Whether the database, its disk, the broker and the workers are in order."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Count, Min
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.translation import gettext as _

from games.celery import QUEUES, app
from games.core import disk_space
from games.experiments import runs, workers
from games.experiments.models import Run


@dataclass(frozen=True)
class Check:
    """`facts` are for administrators, since an error may name a host."""

    key: str
    is_up: bool
    facts: list[str]


def checks() -> list[Check]:
    database = _timed("database", _database)
    unknown = Check("workers", False, [_("Unknown while the database is down.")])
    found_workers = _workers() if database.is_up else unknown
    return [database, _disk(), _timed("broker", _broker), found_workers]


def _disk() -> Check:
    fact = _("PostgreSQL’s disk cannot be measured from here, so only a failed write shows.")
    if (free := disk_space.free_bytes()) is not None:
        fact = _("Free space: %(size)s.") % {"size": filesizeformat(free)}
    return Check("disk", disk_space.state() == "ok", [fact])


def _timed(key: str, look: Callable[[], str]) -> Check:
    began_at = time.perf_counter()
    try:
        name = look()
    except Exception as error:
        return Check(key, False, [str(error)])
    took = round(1000 * (time.perf_counter() - began_at))
    return Check(key, True, [_("%(name)s answered in %(ms)s ms.") % {"name": name, "ms": took}])


def _database() -> str:
    Run.objects.exists()
    return f"{connection.display_name} {'.'.join(map(str, connection.get_database_version()))}"


def _broker() -> str:
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0).default_channel.queue_declare(QUEUES[0])
    return "SQLite" if settings.BROKER_FILE else "Redis"


def _workers() -> Check:
    alive, facts = workers.alive(), []
    for queue in QUEUES:
        own = runs.ready().filter(queue=queue)
        waiting = own.filter(status=Run.Status.QUEUED).aggregate(
            count=Count("pk"), since=Min("created_at")
        )
        longest = timezone.now() - waiting["since"] if waiting["since"] else timedelta()
        text = _(
            "Queue “%(queue)s”: workers %(workers)s, running %(running)s, waiting %(waiting)s, "
            "longest wait %(seconds)s s."
        )
        facts.append(
            text
            % {
                "queue": queue,
                "workers": alive[queue],
                "running": own.filter(status=Run.Status.RUNNING).count(),
                "waiting": waiting["count"],
                "seconds": round(longest.total_seconds()),
            }
        )
        if queue in workers.started_on_demand and not alive[queue]:
            facts[-1] += " " + _("A worker starts when it is needed.")
    served = {*alive, *workers.started_on_demand}
    return Check("workers", served >= {"short", "long"}, facts)
