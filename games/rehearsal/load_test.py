"""A rehearsal from start to end. It leaves nothing behind on the server."""

import asyncio
import csv
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from random import Random
from typing import Any, TypeVar

import aiohttp
from uvicorn.loops.auto import auto_loop_factory

from games.core import garbage
from games.core.open_files import raise_open_file_limit
from games.rehearsal.browser import PATIENCE_SECONDS, Browser
from games.rehearsal.clients import Console, Json, Screen, Student
from games.rehearsal.measurements import Latencies, Measurements, RehearsalPlan, Stopwatch
from server_sim.errors import InputError
from server_sim.i18n import phrase as _

JOINING_AT_ONCE = 100
# The timers run, as in class, but nobody is to run out of time.
MOVE_SECONDS = 600

_Screen = TypeVar("_Screen", bound=Screen)


def rehearse(
    site: str,
    token: str,
    script: RehearsalPlan,
    report: Callable[[float], None] = lambda _done: None,
) -> Measurements:
    """`token` is a teacher's. `report` is told the fraction done, and may raise to stop it."""
    raise_open_file_limit()
    try:
        # The server's own kind of loop, since the bots often share its cores.
        with garbage.not_collected(), asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
            return runner.run(_in_a_new_room(site.rstrip("/"), token, script, report))
    except (ExceptionGroup, aiohttp.ClientError, OSError) as error:
        raise _explained(error, site) from None


def _explained(error: Exception, site: str) -> Exception:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return InputError.because(_("%(url)s stopped answering", url=site))
    if isinstance(error, aiohttp.ClientError | OSError):
        return InputError.because(_("cannot reach %(url)s: %(why)s", url=site, why=str(error)))
    return error


async def _in_a_new_room(
    site: str, token: str, script: RehearsalPlan, report: Callable[[float], None]
) -> Measurements:
    async with Browser(site, token) as teacher:
        # One round more, since LA has no move in the last.
        asked = {"title": "Rehearsal", "rounds": script.rounds + 1, "move_seconds": MOVE_SECONDS}
        room = await teacher.api("POST", "rooms", asked)
        try:
            async with AsyncExitStack() as browsers, asyncio.TaskGroup() as tasks:
                return await _Hall(teacher, room, script, browsers, tasks).play(report)
        finally:
            for method, path in (("POST", "/controls/end"), ("DELETE", "")):
                with suppress(InputError, aiohttp.ClientError, OSError):
                    await teacher.api(method, f"rooms/{room['id']}{path}")


class _Hall:
    def __init__(
        self,
        teacher: Browser,
        room: Json,
        script: RehearsalPlan,
        browsers: AsyncExitStack,
        tasks: asyncio.TaskGroup,
    ) -> None:
        self._teacher, self._room, self._script = teacher, room, script
        self._browsers, self._tasks = browsers, tasks
        self._endless: list[asyncio.Task[None]] = []
        self._stopwatch, self._chance = Stopwatch(), Random(script.seed)
        self._door = asyncio.Semaphore(JOINING_AT_ONCE)

    async def play(self, report: Callable[[float], None]) -> Measurements:
        script, teacher, stopwatch = self._script, self._teacher, self._stopwatch
        console = f"{teacher.site}/rooms/{self._room['id']}/"
        self._keep(Console(await teacher.socket(console)))
        self._keep(Screen(await teacher.socket(f"{console}projector/")))

        began_at = time.perf_counter()
        students = await self._all([self._join(number + 1) for number in range(script.players)])
        joining = time.perf_counter() - began_at
        await teacher.api("POST", f"rooms/{self._room['id']}/controls/start")
        await self._all([each.read_briefing(self._moment()) for each in students])

        for number in range(1, script.rounds + 1):
            await asyncio.to_thread(report, number / (script.rounds + 1))
            if number > 1:
                await self._all([each.go_on(self._moment()) for each in students])
            stopwatch.begin(number)
            await self._all([each.play(delay) for each, delay in self._in_order_of_play(students)])

        stored = await self._count_stored()
        for task in self._endless:
            task.cancel()
        return Measurements(
            **stopwatch.overall().model_dump(),
            moves_sent=stopwatch.moves_sent,
            moves_stored=stored,
            joining_s=round(joining, 2),
            moving_s=stopwatch.longest_moving(),
            by_round=stopwatch.by_round(),
            forecasts=Latencies.of(
                [wait for each in students for wait in each.waits_for_forecasts]
            ),
            moves_without_forecasts=sum(each.moves_without_forecasts for each in students),
        )

    async def _all(self, steps: Sequence[Any]) -> list[Any]:
        async with asyncio.timeout(PATIENCE_SECONDS + self._script.spread):
            return await asyncio.gather(*map(self._tasks.create_task, steps))

    def _keep(self, screen: _Screen) -> _Screen:
        self._endless += map(self._tasks.create_task, (screen.listen(), screen.keep_pinging()))
        return screen

    async def _join(self, number: int) -> Student:
        async with self._door:
            phone = await self._browsers.enter_async_context(Browser(self._teacher.site))
            page = await phone.fill_in(
                f"/join/{self._room['code']}/", {"nickname": f"Bot {number}"}
            )
            rng = Random(f"{self._script.seed} {number}")
            student = self._keep(Student(await phone.socket(page), self._stopwatch, rng))
            await student.until(bool)
            return student

    def _moment(self) -> float:
        return self._chance.uniform(0, self._script.spread)

    def _in_order_of_play(self, students: Sequence[Student]) -> list[tuple[Student, float]]:
        """A and B draw a moment each, and A takes the earlier."""
        users: dict[int, list[Student]] = defaultdict(list)
        timed = []
        for each in sorted(students, key=lambda each: (each.state["group"], each.state["role"])):
            if each.state["role"] == "LA":
                timed.append((each, self._moment()))
            else:
                users[each.state["group"]].append(each)
        for group in users.values():
            timed += zip(group, sorted(self._moment() for _user in group), strict=True)
        return timed

    async def _count_stored(self) -> int:
        export = await self._teacher.api("GET", f"rooms/{self._room['id']}/exports/moves.csv")
        return sum(row["made_by"] == "player" for row in csv.DictReader(export.splitlines()))
