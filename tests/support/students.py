"""Students who play on through anything, as the page does, and who note what was acknowledged."""

import asyncio
import csv
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from random import Random

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from tests.support.server import PATIENCE, Client


class Hall:
    def __init__(self, site, count, urls=None, *, thinking=0.1, **room):
        """The students are dealt out among `urls`. With no `thinking`, none of them moves."""
        self.teacher, self.thinking = site.teacher(), thinking
        asked = {"move_seconds": 600, **room}
        self.room = self.teacher.as_a_page("POST", "/api/v1/rooms", json=asked).json()
        self.acknowledged, self.states, self.reconnections = [], {}, 0
        self._handshakes, urls = [], urls or [site.url]
        for number in range(count):
            with Client(urls[number % len(urls)]) as phone:
                page = phone.join(self.room["code"], f"student {number}")
                self._handshakes.append(phone.handshake(page))

    @contextmanager
    def playing(self):
        """It ends when every student has seen the game end."""
        self._has_failed = False
        with ThreadPoolExecutor(1) as thread:
            played = thread.submit(asyncio.run, self._play_all())
            try:
                while len(self.states) < len(self._handshakes):
                    with suppress(TimeoutError):
                        played.result(0.05)
                self.teacher.control(self.room["page"], "start")
                yield self
                played.result(2 * PATIENCE)
            finally:
                self._has_failed = True

    def check_nothing_was_lost_or_doubled(self):
        export = self.teacher.get(f"{self.room['page']}moves.csv").content.decode("utf-8-sig")
        rows = list(csv.DictReader(export.splitlines()))
        keys = [(int(row["group"]), int(row["round"]), row["role"]) for row in rows]
        assert len(set(keys)) == len(keys)
        stored, totals = dict(zip(keys, rows, strict=True)), Counter()
        for key, choice in self.acknowledged:
            row = stored[key]
            made = (row["made_by"], row["action"], int(row["workers"] or 0), row["lever"])
            assert made == ("player", choice["action"], choice["workers"], choice["lever"])
        for (group, _number, role), row in stored.items():
            totals[group, role] += float(row["score"])
        for state in self.states.values():
            seen = {role: seat["total"] for role, seat in state["seats"].items()}
            assert seen == pytest.approx({r: totals[state["group"], r] for r in seen}, abs=1e-3)
        return rows

    async def _play_all(self):
        await asyncio.gather(*(self._stay(*each) for each in enumerate(self._handshakes)))

    async def _stay(self, number, handshake):
        rng = Random(number)
        while not self._is_done(number):
            try:
                async with connect(**handshake) as line:
                    await self._play(number, line, rng)
            except (OSError, WebSocketException):
                self.reconnections += 1
                await asyncio.sleep(0.3)

    def _is_done(self, number):
        return self._has_failed or self.states.get(number, {}).get("over")

    async def _play(self, number, line, rng):
        unanswered, done = [], set()
        while unanswered or not self._is_done(number):
            try:
                message = json.loads(await asyncio.wait_for(line.recv(), 1))
            except TimeoutError:
                if self._has_failed:
                    return
                continue
            if message["type"] == "stale":
                await line.send('{"type": "sync"}')
            elif message["type"] in ("accepted", "refused"):
                key, choice = unanswered.pop(0)
                if choice and message["type"] == "accepted":
                    self.acknowledged.append((key, choice))
            elif message.get("sequence", 0) >= self.states.get(number, {}).get("sequence", 0):
                if message["type"] in ("lobby", "state"):
                    self.states[number] = message
                if message["type"] == "state" and self.thinking and not message["over"]:
                    unanswered += await self._answer(message, line, rng, done)

    async def _answer(self, state, line, rng, done):
        number, choice = state["round"]["number"], None
        if not (state["turn"] or state["round"]["trial"]) or (number, state["turn"]) in done:
            return []
        done.add((number, state["turn"]))
        request = {"type": "next", "round": number}
        if state["turn"]:
            choice = rng.choice(state["options"])["choice"]
            request |= {"type": "move", "choice": choice}
        await asyncio.sleep(rng.uniform(0, self.thinking))
        # Everything is sent twice, as by a double tap or a page that sends again.
        for _time in range(2):
            await line.send(json.dumps(request))
        return [((state["group"], number, state["role"]), choice)] * 2
