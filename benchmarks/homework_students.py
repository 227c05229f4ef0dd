"""Students who do homework through its pages and sockets, for the benchmarks."""

import asyncio
import json
import re
import time
from collections import defaultdict
from random import Random
from uuid import UUID

import httpx
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

SECONDS_TO_ARRIVE = 60
SECONDS_TO_THINK = (2, 8)


class Student:
    def __init__(self, url, number, waits):
        self._rng, self._name, self._waits = Random(number), f"Student {number}", waits
        self._browser = httpx.AsyncClient(
            base_url=url,
            follow_redirects=True,
            trust_env=False,
            verify=False,
            timeout=120,
            # Unlike a browser, it does not try again on a connection that the server has closed.
            limits=httpx.Limits(keepalive_expiry=1),
        )

    async def enrol(self, link):
        await self._open(link)
        await self._open(link, {"name": self._name})

    async def work(self, enrolling, homework):
        await asyncio.sleep(self._rng.uniform(0, SECONDS_TO_ARRIVE))
        await self.enrol(enrolling)
        page = await self._open(homework)
        while True:
            await self._think()
            if page.url.path.startswith("/play/"):
                await self._play(page.url.path)
                await self._open(f"{page.url.path}summary/")
            page = await self._open(homework, self._form_on(page.text))

    def _form_on(self, page):
        """None on a page that only has a link onward."""
        hidden = dict(re.findall(r'name="(task|asked|question)" value="(\d+)"', page))
        if 'name="start"' in page:
            return {"start": ""}
        if "task" in hidden:
            return hidden | {"against": self._rng.choice(["bots", "classmates"])}
        return hidden | {"choice": self._rng.randrange(2)} if hidden else None

    async def _think(self):
        await asyncio.sleep(self._rng.uniform(*SECONDS_TO_THINK))

    async def _open(self, path, form=None):
        began_at = time.perf_counter()
        if form:
            token = {"X-CSRFToken": self._browser.cookies["server_sim_csrf"]}
            page = await self._browser.post(path, data=form, headers=token)
        else:
            page = await self._browser.get(path)
        self._waits["pages"].append(time.perf_counter() - began_at)
        return page.raise_for_status()

    async def _play(self, path):
        cookies = "; ".join(f"{name}={value}" for name, value in self._browser.cookies.items())
        address = f"ws://{self._browser.base_url.netloc.decode()}{path}socket"
        async with connect(address, additional_headers={"Cookie": cookies}, proxy=None) as line:
            done, sent_at, unanswered = set(), None, []
            async for text in line:
                message = json.loads(text)
                if message["type"] == "accepted":
                    self._note_accepted(path, *unanswered.pop(0))
                if message["type"] != "state":
                    continue
                step = number, turn = message["round"]["number"], message["turn"]
                if sent_at and step not in done:
                    self._waits["moves"].append(time.perf_counter() - sent_at)
                    sent_at = None
                if message["over"]:
                    return
                if step in done or not (turn or message["round"]["trial"]):
                    continue
                done.add(step)
                request = {"type": "next", "round": number}
                if turn:
                    choice = self._rng.choice(message["options"])["choice"]
                    request |= {"type": "move", "choice": choice}
                await self._think()
                sent_at = time.perf_counter()
                unanswered.append((message["role"], request))
                await line.send(json.dumps(request))
        raise ConnectionError("The socket was closed before the game was over")

    def _note_accepted(self, path, role, request):
        pass


class PersistentStudent(Student):
    """Does one attempt through any outage, and notes what was acknowledged."""

    def __init__(self, url, number):
        super().__init__(url, number, defaultdict(list))
        self.answers, self.moves, self.has_given_up = [], [], False

    async def finish(self, homework):
        page = await self._insist(self._open, homework, {"start": ""})
        while "Your answers" not in page.text:
            await self._think()
            if page.url.path.startswith("/play/"):
                await self._insist(self._play, page.url.path)
            form = self._form_on(page.text)
            page = await self._insist(self._open, homework, form)
            if form and "choice" in form:
                place = int(form["asked"]), int(form["question"])
                self.answers.append((self._name, *place, form["choice"]))

    async def _insist(self, step, *arguments):
        while not self.has_given_up:
            try:
                return await step(*arguments)
            except httpx.HTTPStatusError as error:
                if error.response.status_code != 503:
                    raise
            except (httpx.TransportError, OSError, WebSocketException):
                pass
            await asyncio.sleep(0.3)
        raise TimeoutError(f"{self._name} did not finish")

    def _note_accepted(self, path, role, request):
        if choice := request.get("choice"):
            room = UUID(path.split("/")[2]).hex
            self.moves.append((room, request["round"], role, choice["action"], choice["workers"]))

    async def _think(self):
        await asyncio.sleep(self._rng.uniform(0.3, 2))


def work(url, enrolling, homework, count, pipe):
    """Sends their waits to `pipe` when all have arrived, and again when it is told to stop."""
    waits = defaultdict(list)

    async def until_told():
        async with asyncio.TaskGroup() as group:
            students = (Student(url, number, waits) for number in range(count))
            working = [group.create_task(each.work(enrolling, homework)) for each in students]
            await asyncio.sleep(SECONDS_TO_ARRIVE + 5)
            pipe.send(dict(waits))
            waits.clear()
            await asyncio.to_thread(pipe.recv)
            for task in working:
                task.cancel()

    asyncio.run(until_told())
    pipe.send(dict(waits))
