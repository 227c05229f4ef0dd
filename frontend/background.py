"""What a web process does on its own, for as long as it is up."""

import asyncio
import gc
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.urls import get_resolver

from frontend import database
from frontend.body_limit import Receive, Send
from frontend.sockets import live
from frontend.sockets.console import cut_off_those_who_lost_access
from frontend.sockets.player import find_those_behind, mark_connected_as_seen
from frontend.sockets.run import tell_watchers
from games import disk
from games.classroom import absence, clock
from games.classroom.forecasts import forecaster
from games.classroom.live.stage import stage
from games.experiments.rescue import rescue
from games.history import expiry
from games.operations.web import exit_with_parent
from games.post import post

Chore = Callable[[], Awaitable[object]]

logger = logging.getLogger(__name__)


async def _close_what_is_due() -> None:
    while await database.call(clock.tick):
        pass


async def _warn_of_a_low_disk() -> None:
    if disk.state() == "low":
        logger.warning("The database’s disk has only %s MB left", (disk.free_bytes() or 0) // 10**6)


SECONDS_BETWEEN: dict[Chore, float] = {
    # It waits by itself, and no longer than until there is news.
    live.pulse: 0.01,
    tell_watchers: 0.1,
    _close_what_is_due: 0.25,
    find_those_behind: 1,
    partial(database.call, absence.release_groups): 2,
    cut_off_those_who_lost_access: 3,
    mark_connected_as_seen: 4,
    # A broker that is down keeps it waiting.
    partial(database.call_aside, rescue): 5,
    partial(database.call, stage.forget_the_unwatched): 15,
    _warn_of_a_low_disk: 60,
    partial(database.call_aside, expiry.expire): 600,
}


async def lifespan(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    await receive()
    exit_with_parent()
    forecaster.start()
    _warm_up()
    # Before any browser is told its deadline, give back the time that we were down.
    with suppress(*database.OUTAGE):
        await database.call(clock.beat)
    tasks = [asyncio.create_task(_repeat(*each)) for each in SECONDS_BETWEEN.items()]
    tasks.append(asyncio.create_task(post.run()))
    await send({"type": "lifespan.startup.complete"})
    await receive()
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    await send({"type": "lifespan.shutdown.complete"})


def _warm_up() -> None:
    get_resolver().reverse_dict  # noqa: B018 (It imports every view.)
    # A full collection stops every move, so it is made rarer, and spared all that is loaded.
    gc.freeze()
    gc.set_threshold(20_000, 20, 50)


async def _repeat(chore: Chore, seconds: float) -> None:
    while True:
        await asyncio.sleep(seconds)
        try:
            await chore()
        except database.OUTAGE as error:
            what = "has no room on its disk" if disk.is_the_cause_of(error) else "does not answer"
            logger.warning("The database %s: %s", what, error)
            await asyncio.sleep(1)
        except Exception:
            logger.exception("A background chore failed, and will be tried again")
            await asyncio.sleep(2)
