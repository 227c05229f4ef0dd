"""Getting messages to the sockets that wait for them, in this web process and in the others.

A process delivers its own letters itself, so play goes on while Redis is down. The others get each
bundle as one message through the channel layer. Letters can be lost, and sockets make up for that.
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
MOST_BUNDLES_WAITING = 1000
SECONDS_TO_RELAY = 2

logger = logging.getLogger(__name__)


class Letter(NamedTuple):
    """`mark` tells how far a player's game has come once this is read."""

    address: str
    text: str
    mark: int | str | None = None


Box = Callable[[Letter], None]


class Post:
    def __init__(self) -> None:
        self._name = secrets.token_hex(8)
        self._boxes: dict[str, set[Box]] = defaultdict(set)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._to_relay: asyncio.Queue[Sequence[Letter]] | None = None

    def open_box(self, address: str, box: Box) -> None:
        self._boxes[address].add(box)

    def close_box(self, address: str, box: Box) -> None:
        self._boxes[address].discard(box)
        if not self._boxes[address]:
            del self._boxes[address]

    @property
    def is_in_a_web_process(self) -> bool:
        return self._loop is not None

    def count_boxes(self) -> int:
        return len(self._boxes)

    def send(self, letters: Sequence[Letter]) -> None:
        """From any thread, without waiting. Outside a web process it does nothing."""
        if letters and (loop := self._loop):
            loop.call_soon_threadsafe(self._dispatch, letters)

    async def run(self) -> None:
        self._loop = asyncio.get_running_loop()
        try:
            if layer := get_channel_layer():
                self._to_relay = asyncio.Queue(MOST_BUNDLES_WAITING)
                await asyncio.gather(self._relay(layer, self._to_relay), self._listen(layer))
            await asyncio.Future()
        finally:
            self._loop = None

    def _dispatch(self, letters: Sequence[Letter]) -> None:
        self._deliver(letters)
        if self._to_relay:
            with suppress(asyncio.QueueFull):
                self._to_relay.put_nowait(letters)

    def _deliver(self, letters: Sequence[Letter]) -> None:
        for letter in letters:
            for box in self._boxes.get(letter.address, ()):
                box(letter)

    async def _relay(self, layer: Any, waiting: asyncio.Queue[Sequence[Letter]]) -> None:
        is_failing = False
        while True:
            letters = [*await waiting.get()]
            while not waiting.empty():
                letters += waiting.get_nowait()
            bundle = {"from": self._name, "letters": [list(letter) for letter in letters]}
            try:
                await asyncio.wait_for(layer.group_send(WEB_PROCESSES, bundle), SECONDS_TO_RELAY)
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
                    bundle = await layer.receive(channel)
                    if bundle["from"] != self._name:
                        self._deliver([Letter(*each) for each in bundle["letters"]])
            except Exception as error:
                logger.warning("Cannot hear the other web processes: %r", error)
                await asyncio.sleep(SECONDS_TO_RELAY)


post = Post()
