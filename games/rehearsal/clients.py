"""What each kind of page does on its socket."""

import asyncio
import time
from collections.abc import Callable
from random import Random
from typing import Any

import aiohttp
import orjson

from games.rehearsal.measurements import Stopwatch
from server_sim.errors import InputError
from server_sim.i18n import phrase as _

Json = dict[str, Any]


class Screen:
    """The projector, which only asks."""

    seconds_between_pings = 2.0

    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket

    async def send(self, message: Json) -> None:
        await self._socket.send_str(orjson.dumps(message).decode())

    async def listen(self) -> None:
        async for frame in self._socket:
            if frame.type != aiohttp.WSMsgType.TEXT:
                break
            message = orjson.loads(frame.data)
            # A prediction may lose its race with the move that it is about.
            if message["type"] == "refused" and message.get("request") != "predict":
                raise InputError.because(_("the server refused: %(why)s", why=message["reason"]))
            await self.hear(message)
        raise InputError.because(_("the server closed a socket"))

    async def keep_pinging(self) -> None:
        while True:
            await asyncio.sleep(self.seconds_between_pings)
            await self.send(self.ping())

    async def hear(self, message: Json) -> None:
        """There is nothing to draw."""

    def ping(self) -> Json:
        return {"type": "sync"}


class Console(Screen):
    seconds_between_pings = 5.0

    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        super().__init__(socket)
        self._sequences: dict[int, int] = {}
        self._asked_at, self._players = 0.0, 0

    async def hear(self, message: Json) -> None:
        messages = message.get("messages", [message])
        for each in messages:
            for group in [each] if each["type"] == "group" else each.get("groups", []):
                self._sequences[group["group"]] = group["sequence"]
        if "players" in message:
            self._players = len(message["players"])
        # As long as the console's own script waits.
        delay = max(0.3, 0.002 * self._players)
        if {"type": "stale"} in messages and time.monotonic() > self._asked_at + delay:
            self._asked_at = time.monotonic()
            await self.send(self.ping())

    def ping(self) -> Json:
        return {"type": "sync", "has": list(self._sequences.items())}


class Student(Screen):
    """Picks any of the moves on offer, which is harder on the server than a class that thinks."""

    seconds_between_pings = 5.0

    def __init__(
        self, socket: aiohttp.ClientWebSocketResponse, stopwatch: Stopwatch, rng: Random
    ) -> None:
        super().__init__(socket)
        self.state: Json = {}
        self.waits_for_forecasts: list[float] = []
        self.moves_without_forecasts = 0
        self._stopwatch, self._chance = stopwatch, rng
        self._changed = asyncio.Event()
        self._last_result = 0
        self._forecasts = None
        self._lacks_forecasts_since: float | None = None

    def ping(self) -> Json:
        return {"type": "ping"}

    async def hear(self, message: Json) -> None:
        is_seated = self.state.get("type") == "state"
        if message["type"] == "forecasts":
            self._forecasts = message["about"]
            self._look_for_forecasts()
        elif message["type"] == "stale":
            await self.send({"type": "sync"})
        elif message["type"] == "state" and not (is_seated or "history" in message):
            # Only a whole snapshot brings the lesson's briefing.
            await self.send({"type": "sync"})
        elif message["type"] in ("lobby", "state"):
            self._take(message)

    async def until(self, is_wanted: Callable[[Json], object]) -> None:
        while not is_wanted(self.state):
            self._changed.clear()
            await self._changed.wait()

    async def play(self, delay: float) -> None:
        """Until the round has its result."""
        await asyncio.sleep(delay / 2)
        await self._predict()
        await asyncio.sleep(delay / 2)
        made = None
        while True:
            await self.until(lambda now, made=made: now["turn"] not in (None, made) or _scored(now))  # type: ignore[misc]
            if _scored(self.state):
                return
            made, number = self.state["turn"], self.state["round"]["number"]
            choice = self._chance.choice(self.state["options"])["choice"]
            self.moves_without_forecasts += self._lacks_forecasts_since is not None
            self._stop_waiting_for_forecasts()
            self._stopwatch.move_sent(number, self.state["group"])
            await self.send({"type": "move", "round": number, "choice": choice})

    async def read_briefing(self, delay: float) -> None:
        """Until the whole group has read it."""
        await self.until(lambda now: "round" in now)
        await asyncio.sleep(delay)
        await self.send({"type": "briefed", "round": self.state["round"]["number"]})
        await self.until(lambda now: not now["reading_briefing"])

    async def _predict(self) -> None:
        """Whoever is waiting does, which loads the server too."""
        in_round = {"round": self.state["round"]["number"]}
        for question in self.state["questions"][:1]:
            about = {key: question[key] for key in ("about", "is_for_next_round")}
            answer = self._chance.choice(question["answers"])
            await self.send({"type": "predict", **in_round, **about, "answer": answer})

    async def go_on(self, delay: float) -> None:
        """Until the next round is open."""
        number = self.state["round"]["number"]
        await asyncio.sleep(delay)
        await self.send({"type": "next", "round": number})
        await self.until(lambda now: now["round"]["number"] > number)

    def _take(self, state: Json) -> None:
        if state.get("sequence", 0) < self.state.get("sequence", 0):
            return
        before, self.state = self.state, state
        self._changed.set()
        if state["type"] == "lobby":
            return
        if _scored(state) and state["round"]["number"] > self._last_result:
            self._last_result = state["round"]["number"]
            self._stopwatch.result_heard(self._last_result, state["group"])
        # LA keeps its forecasts on show while they are brought up to date.
        if state["turn"] and not before.get("turn"):
            self._lacks_forecasts_since = time.perf_counter()
        self._look_for_forecasts()

    def _look_for_forecasts(self) -> None:
        if self.state.get("awaits") in (None, self._forecasts):
            self._stop_waiting_for_forecasts()

    def _stop_waiting_for_forecasts(self) -> None:
        if self._lacks_forecasts_since is not None:
            self.waits_for_forecasts.append(time.perf_counter() - self._lacks_forecasts_since)
        self._lacks_forecasts_since = None


def _scored(state: Json) -> bool:
    return bool(state["round"]["trial"])
