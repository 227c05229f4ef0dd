"""Publish and subscribe: getting messages to the sockets that wait for them, in any web process.

A process delivers to its own subscribers directly, so play goes on while Redis is down. The other
processes get a batch through the channel layer, as one message for each route that it concerns.
A route is a room or a machine, and a process listens only to the routes of its own sockets.
A message can be lost, and the sockets make up for that by comparing their position with the
database.
"""

import asyncio
import logging
import secrets
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

from channels.layers import get_channel_layer

MAX_BATCHES_WAITING = 1000
SECONDS_TO_RELAY = 2
# How long a new socket waits for its process to listen, before it goes on regardless.
SECONDS_TO_START_LISTENING = 0.5

logger = logging.getLogger(__name__)


class Publication(NamedTuple):
    """A message to a topic. `position` tells how far a player's game has come once this is read."""

    topic: str
    text: str
    position: int | str | None = None


Subscriber = Callable[[Publication], None]


def route_of(topic: str) -> str:
    """A topic is its route alone, or its route, a slash and more."""
    return topic.partition("/")[0]


class PubSub:
    def __init__(self) -> None:
        self._name = secrets.token_hex(8)
        self._subscribers: dict[str, set[Subscriber]] = defaultdict(set)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._to_relay: asyncio.Queue[Sequence[Publication]] | None = None
        self._topics_by_route: Counter[str] = Counter()
        self._routes_heard: set[str] = set()
        self._routes_changed, self._routes_settled = asyncio.Event(), asyncio.Event()

    def subscribe_to(self, topic: str, subscriber: Subscriber) -> None:
        if topic not in self._subscribers:
            self._count_topic(route_of(topic), 1)
        self._subscribers[topic].add(subscriber)

    def unsubscribe_from(self, topic: str, subscriber: Subscriber) -> None:
        if subscriber in self._subscribers.get(topic, ()):
            self._subscribers[topic].remove(subscriber)
            if not self._subscribers[topic]:
                del self._subscribers[topic]
                self._count_topic(route_of(topic), -1)

    async def until_heard(self, topic: str) -> None:
        """Waits until what other processes send to a topic that was subscribed to gets here."""
        if self._to_relay and route_of(topic) not in self._routes_heard:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._routes_settled.wait(), SECONDS_TO_START_LISTENING)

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

    def _count_topic(self, route: str, change: int) -> None:
        self._topics_by_route[route] += change
        if not self._topics_by_route[route]:
            del self._topics_by_route[route]
        if (route in self._topics_by_route) != (route in self._routes_heard):
            self._routes_settled.clear()
            self._routes_changed.set()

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
            by_route = defaultdict(list)
            for publication in publications:
                by_route[route_of(publication.topic)].append(list(publication))
            try:
                async with asyncio.timeout(SECONDS_TO_RELAY):
                    for route, own in by_route.items():
                        await layer.group_send(route, {"from": self._name, "publications": own})
                is_failing = False
            except Exception as error:
                if not is_failing:
                    logger.warning("Cannot reach the other web processes: %r", error)
                is_failing = True

    async def _listen(self, layer: Any) -> None:
        channel = None
        while channel is None:
            async with _tolerating_an_outage():
                channel = await layer.new_channel()
        await asyncio.gather(self._follow_routes(layer, channel), self._receive(layer, channel))

    async def _follow_routes(self, layer: Any, channel: str) -> None:
        heard, wanted = self._routes_heard, self._topics_by_route.keys()
        while True:
            self._routes_changed.clear()
            while heard != wanted:
                async with _tolerating_an_outage():
                    for route in wanted - heard:
                        await layer.group_add(route, channel)
                        heard.add(route)
                    for route in heard - wanted:
                        heard.remove(route)
                        await layer.group_discard(route, channel)
            self._routes_settled.set()
            await self._routes_changed.wait()

    async def _receive(self, layer: Any, channel: str) -> None:
        while True:
            async with _tolerating_an_outage():
                batch = await layer.receive(channel)
                if batch["from"] != self._name:
                    self._deliver([Publication(*each) for each in batch["publications"]])


@asynccontextmanager
async def _tolerating_an_outage() -> AsyncIterator[None]:
    try:
        yield
    except Exception as error:
        logger.warning("Cannot hear the other web processes: %r", error)
        await asyncio.sleep(SECONDS_TO_RELAY)


pubsub = PubSub()
