"""What a web process does on its own, for as long as it is up."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from frontend import database
from frontend.body_limit import Receive, Send
from frontend.sockets.player import mark_connected_as_seen
from frontend.sockets.run import tell_watchers
from games.classroom import absence, clock
from games.experiments import runs

Chore = Callable[[], Awaitable[None]]

SECONDS_BETWEEN: dict[Chore, float] = {
    tell_watchers: 0.1,
    partial(database.call, clock.tick): 0.25,
    partial(database.call, absence.release_groups): 2,
    mark_connected_as_seen: 4,
    # On a thread of its own, since a broker that is down keeps it waiting.
    partial(database.call_aside, runs.rescue): 5,
}

logger = logging.getLogger(__name__)


async def lifespan(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    await receive()
    # Before any browser is told its deadline, give back the time that we were down.
    await database.call(clock.beat)
    tasks = [asyncio.create_task(_repeat(*each)) for each in SECONDS_BETWEEN.items()]
    await send({"type": "lifespan.startup.complete"})
    await receive()
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    await send({"type": "lifespan.shutdown.complete"})


async def _repeat(chore: Chore, seconds: float) -> None:
    while True:
        await asyncio.sleep(seconds)
        try:
            await chore()
        except Exception:
            logger.exception("A background chore failed, and will be tried again")
            await asyncio.sleep(2)
