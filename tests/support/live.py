"""Live games for tests: short lessons, and students who play them over real sockets."""

import asyncio
import csv
import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from tests.support.lessons import LESSONS
from tests.support.server import PATIENCE, Client

SECONDS_BETWEEN_PINGS = 5


def live_lesson(slug="live-server", **live):
    spec = LESSONS[slug].to_json()
    spec["rules"]["live"] |= live
    return spec


def live_room(teacher, slug="live-server", **live):
    body = {"name": "Live", "spec": live_lesson(slug, **live)}
    made = teacher.as_a_page("POST", "/api/v1/lessons", json=body).json()
    return teacher.as_a_page("POST", "/api/v1/rooms", json={"lesson": made["slug"]}).json()


def possible_actions(seen, levers):
    if seen["user"] == "LA":
        if seen["tick"] < seen["levers_free_at"]:
            return []
        return [
            {"kind": "switch_off" if key in seen["levers"] else "switch_on", "target": key}
            for key in levers
        ]
    if not seen.get("task"):
        return []
    number = seen["task"][0]
    if not seen["options"]:
        return [{"kind": "kill", "number": number}] if 2 < seen["own"][5] < 30 else []
    return [
        {"kind": "start", "number": number, "workers": workers, "nice": nice}
        for workers, nice, _pace in seen["options"]
    ]


class LiveStudent:
    """Does something at random every `thinking` seconds or so, and comes back after any outage."""

    def __init__(self, url, code, name, thinking):
        with Client(url) as phone:
            self._handshake = phone.handshake(phone.join(code, name))
        self._chance, self._thinking = Random(name), thinking
        self.state, self.seen, self.acknowledged = {}, {}, []
        self.frames = self.bytes = self.reconnections = 0
        self.on_sending = self.on_news = lambda student, what: None

    async def play(self):
        while not self.seen.get("over"):
            try:
                async with connect(**self._handshake) as line:
                    await self._play(line)
            except (OSError, WebSocketException):
                self.reconnections += 1
                await asyncio.sleep(0.3)

    async def _play(self, line):
        unanswered, next_action_at, next_ping_at = None, 0, 0
        while not self.seen.get("over"):
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    text = await line.recv()
                message = json.loads(text)
                if message["type"] in ("accepted", "refused") and message["request"] == "action":
                    self.acknowledged += [unanswered] * (message["type"] == "accepted")
                    unanswered = None
                await self._hear(message, line, len(text))
            if (now := time.monotonic()) > next_ping_at:
                next_ping_at = now + SECONDS_BETWEEN_PINGS
                await line.send('{"type": "ping"}')
            if self.seen.get("tick") and not unanswered and now > next_action_at:
                next_action_at = now + self._chance.uniform(0.5, 1.5) * self._thinking
                if actions := possible_actions(self.seen, self.state["briefing"]["levers"]):
                    unanswered = self._chance.choice(actions)
                    self.on_sending(self, unanswered)
                    await line.send(json.dumps({"type": "action", "action": unanswered}))

    async def _hear(self, message, line, size):
        lacks_briefing = message["type"] == "state" and "role" not in self.state
        if message["type"] == "stale" or (lacks_briefing and "briefing" not in message):
            await line.send('{"type": "sync"}')
        elif message["type"] in ("lobby", "state"):
            self.state |= message
            if message.get("role") in message.get("reading_briefing", ()) and "briefing" in message:
                await line.send(
                    json.dumps({"type": "briefed", "round": message["round"]["number"]})
                )
        elif message["type"] == "live":
            self.seen = ({} if message["is_whole"] else self.seen) | message["changes"]
            self.frames, self.bytes = self.frames + 1, self.bytes + size
            if "news" in message["changes"]:
                self.on_news(self, message["changes"]["news"])


def play_out(teacher, room, students, meanwhile=None, patience=3 * PATIENCE):
    """Starts the room once all are in, and returns when all have seen the end."""
    # A browser's driver may have a loop running on this thread.
    with ThreadPoolExecutor(1) as thread:
        playing = asyncio.wait_for(_play_out(teacher, room, students, meanwhile), patience)
        thread.submit(asyncio.run, playing).result()


async def _play_out(teacher, room, students, meanwhile):
    async with asyncio.TaskGroup() as tasks:
        for student in students:
            tasks.create_task(student.play())
        while not all(student.state for student in students):
            await asyncio.sleep(0.05)
        await asyncio.to_thread(teacher.control, room["page"], "start")
        if meanwhile:
            await asyncio.to_thread(meanwhile)


def check_all_saw_one_game(teacher, room, students):
    """Every acknowledged action is stored, and each screen ends with what the log replays to."""

    def table(name):
        export = teacher.get(f"{room['page']}{name}.csv").content.decode("utf-8-sig")
        return list(csv.DictReader(export.splitlines()))

    stored = Counter(
        (row["server"], row["user"], row["kind"])
        for row in table("deeds")
        if row["made_by"] == "player"
    )
    scores = {(row["server"], row["user"]): float(row["points"]) for row in table("scores")}
    for student in students:
        group, user = str(student.state["group"]), student.seen["user"]
        assert Counter((group, user, action["kind"]) for action in student.acknowledged) <= stored
        for name, points in student.seen["points"].items():
            assert abs(points - scores[group, name]) < 0.051
    assert sum(len(student.acknowledged) for student in students) > len(students)
