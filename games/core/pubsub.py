"""Publish and subscribe: getting messages to the sockets that wait for them, in any web process.

A process delivers to its own subscribers directly, so play goes on while Redis is down. The other
processes get each batch as one message through the channel layer. A message can be lost, and the
sockets make up for that by comparing their position with the database.
"""

import asyncio
import logging
import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from channels.layers import get_channel_layer

WEB_PROCESSES = "web"
MAX_BATCHES_WAITING = 1000
SECONDS_TO_RELAY = 2

logger = logging.getLogger(__name__)


class Publication(NamedTuple):
    """A message to a topic. `position` tells how far a player's game has come once this is read."""

    topic: str
    text: str
    position: int | str | None = None


Subscriber = Callable[[Publication], None]


class PubSub:
    def __init__(self) -> None:
        self._name = secrets.token_hex(8)
        self._subscribers: dict[str, set[Subscriber]] = defaultdict(set)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._to_relay: asyncio.Queue[Sequence[Publication]] | None = None

    def subscribe_to(self, topic: str, subscriber: Subscriber) -> None:
        self._subscribers[topic].add(subscriber)

    def unsubscribe_from(self, topic: str, subscriber: Subscriber) -> None:
        self._subscribers[topic].discard(subscriber)
        if not self._subscribers[topic]:
            del self._subscribers[topic]

    @property
    def is_in_a_web_process(self) -> bool:
        return self._loop is not None

    def count_topics(self) -> int:
        return len(self._subscribers)

    def send(self, publications: Sequence[Publication]) -> None:
        """From any thread, without waiting. Outside a web process it does nothing."""
        if publications and (loop := self._loop):
            loop.call_soon_threadsafe(self._dispatch, publications)

    async def run(self) -> None:
        self._loop = asyncio.get_running_loop()
        try:
            if layer := get_channel_layer():
                self._to_relay = asyncio.Queue(MAX_BATCHES_WAITING)
                await asyncio.gather(self._relay(layer, self._to_relay), self._listen(layer))
            await asyncio.Future()
        finally:
            self._loop = None

    def _dispatch(self, publications: Sequence[Publication]) -> None:
        self._deliver(publications)
        if self._to_relay:
            with suppress(asyncio.QueueFull):
                self._to_relay.put_nowait(publications)

    def _deliver(self, publications: Sequence[Publication]) -> None:
        for publication in publications:
            for subscriber in self._subscribers.get(publication.topic, ()):
                subscriber(publication)

    async def _relay(self, layer: Any, waiting: asyncio.Queue[Sequence[Publication]]) -> None:
        is_failing = False
        while True:
            publications = [*await waiting.get()]
            while not waiting.empty():
                publications += waiting.get_nowait()
            batch = {
                "from": self._name,
                "publications": [list(publication) for publication in publications],
            }
            try:
                await asyncio.wait_for(layer.group_send(WEB_PROCESSES, batch), SECONDS_TO_RELAY)
                is_failing = False
            except Exception as error:
                if not is_failing:
                    logger.warning("Cannot reach the other web processes: %r", error)
                is_failing = True

    async def _listen(self, layer: Any) -> None:
        while True:
            try:
                channel = await layer.new_channel()
                await layer.group_add(WEB_PROCESSES, channel)
                while True:
                    batch = await layer.receive(channel)
                    if batch["from"] != self._name:
                        self._deliver([Publication(*each) for each in batch["publications"]])
            except Exception as error:
                logger.warning("Cannot hear the other web processes: %r", error)
                await asyncio.sleep(SECONDS_TO_RELAY)


pubsub = PubSub()
