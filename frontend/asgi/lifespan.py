"""The web process's start and stop, and the periodic tasks that it runs in between."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.urls import get_resolver

from frontend import sync_bridge
from frontend.asgi.body_limit import Receive, Send
from frontend.sockets import live
from frontend.sockets.console import cut_off_those_who_lost_access
from frontend.sockets.player import find_those_behind, mark_connected_as_seen
from frontend.sockets.run import tell_watchers
from games.accounts.rate_limits import RateLimit
from games.classroom.live.tick_loop import tick_loop
from games.classroom.realtime.forecasts import forecaster
from games.classroom.services.play import deadlines
from games.classroom.services.students import absence
from games.core import disk_space, garbage, process_pool
from games.core.pubsub import pubsub
from games.experiments.requeue import requeue_lost_runs
from games.history import cleanup
from games.lti import sync
from games.machines import thinning
from games.operations.web import exit_with_parent

PeriodicTask = Callable[[], Awaitable[object]]

_RELEASING = RateLimit("releasing", most=1, seconds=2)

logger = logging.getLogger(__name__)


async def _close_what_is_due() -> None:
    while await sync_bridge.call(deadlines.close_due_deadlines):
        pass
    if not pubsub.count_topics():
        # Nobody is watching a timer, so an idle server need look only once a second.
        await asyncio.sleep(0.75)


async def _release_groups_in_turn() -> None:
    """It looks at every room of the site, so only the first web process to come does it."""
    if await sync_bridge.call_aside(_RELEASING.spend, "site"):
        await sync_bridge.call(absence.release_groups)


async def _warn_of_a_low_disk() -> None:
    if disk_space.state() == "low":
        logger.warning(
            "The database’s disk has only %s MB left", (disk_space.free_bytes() or 0) // 10**6
        )


SECONDS_BETWEEN: dict[PeriodicTask, float] = {
    # It waits by itself, and no longer than until there is news.
    live.send_frames: 0.01,
    tell_watchers: 0.1,
    _close_what_is_due: 0.25,
    find_those_behind: 1,
    _release_groups_in_turn: _RELEASING.seconds,
    cut_off_those_who_lost_access: 3,
    mark_connected_as_seen: 4,
    # A broker that is down keeps it waiting.
    partial(sync_bridge.call_aside, requeue_lost_runs): 5,
    partial(sync_bridge.call_aside, sync.queue_those_due): 3,
    partial(sync_bridge.call, tick_loop.drop_unwatched_replicas): 15,
    _warn_of_a_low_disk: 60,
    partial(sync_bridge.call_aside, cleanup.delete_expired): 600,
    partial(sync_bridge.call_aside, thinning.queue_if_due): 15,
}


async def lifespan(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    await receive()
    exit_with_parent()
    forecaster.may_start = True
    _warm_up()
    # Before any browser is told its deadline, give back the time that we were down.
    with suppress(*sync_bridge.OUTAGE):
        await sync_bridge.call(deadlines.record_heartbeat)
    tasks = [asyncio.create_task(_repeat(*each)) for each in SECONDS_BETWEEN.items()]
    tasks.append(asyncio.create_task(pubsub.run()))
    await send({"type": "lifespan.startup.complete"})
    await receive()
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    process_pool.close_all()
    await send({"type": "lifespan.shutdown.complete"})


def _warm_up() -> None:
    get_resolver().reverse_dict  # noqa: B018 (It imports every view.)
    garbage.collect_rarely()


async def _repeat(chore: PeriodicTask, seconds: float) -> None:
    while True:
        await asyncio.sleep(seconds)
        try:
            await chore()
        except sync_bridge.OUTAGE as error:
            what = (
                "has no room on its disk"
                if disk_space.is_the_cause_of(error)
                else "does not answer"
            )
            logger.warning("The database %s: %s", what, error)
            await asyncio.sleep(1)
        except Exception:
            logger.exception("A background chore failed, and will be tried again")
            await asyncio.sleep(2)
