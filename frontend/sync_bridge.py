"""Calling the synchronous services from async code, on threads that keep their connections."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import InterfaceError, OperationalError, connection

_Arguments = ParamSpec("_Arguments")
_Request = TypeVar("_Request")
_Result = TypeVar("_Result")

# The database cannot be reached, or gave up on a lock. Trying again later may work.
OUTAGE = (OperationalError, InterfaceError)

PAGE_THREADS = 6
# Even beside a class that leaves no lull, homework gets a turn this often.
MAX_SECONDS_GIVEN_WAY = 1.0
_SECONDS_OF_AN_IDLE_TURN = 0.0003

_IS_SQLITE = connection.vendor == "sqlite"
# On PostgreSQL, a transaction's round trips and plans cost as much as several moves do.
SECONDS_BETWEEN_TRANSACTIONS = 0.0 if _IS_SQLITE else 0.03


class ThreadBridge:
    """The event loop stands still for the first `head_start` seconds of each call.

    Two busy threads pass Python's lock back and forth at every query, which costs more than the
    queries. A call that takes longer, or waits for the database, goes on beside the loop.

    The threads of one that `is_busy` keep their connections to PostgreSQL, since taking one from
    the pool costs a round trip. Being called often, they soon find out if one has broken.
    """

    def __init__(self, name: str, count: int, head_start: float, *, is_busy: bool = False) -> None:
        self._pool = ThreadPoolExecutor(count, thread_name_prefix=name)
        self._head_start, self._is_busy = head_start, is_busy
        self._free, self._turn = asyncio.Semaphore(count), asyncio.Lock()

    async def __call__(
        self,
        service: Callable[_Arguments, _Result],
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Result:
        async with self._free:
            async with self._turn:
                # The loop goes round between two calls, so that a queue of them starves no socket.
                await self._let_others_run()
                work = self._pool.submit(self._on_its_thread, partial(service, *args, **kwargs))
                wait([work], self._head_start)
            return work.result() if work.done() else await asyncio.wrap_future(work)

    async def _let_others_run(self) -> None:
        await asyncio.sleep(0)

    def _on_its_thread(self, work: Callable[[], _Result]) -> _Result:
        try:
            return work()
        finally:
            if not _IS_SQLITE and (connection.errors_occurred or not self._is_busy):
                connection.close()  # Back to the pool.


class PatientBridge(ThreadBridge):
    """For homework and games for one. Its calls wait for a lull, so that a class comes first."""

    _class_acted_at = float("-inf")

    def note_that_a_class_has_acted(self) -> None:
        self._class_acted_at = time.perf_counter()

    async def _let_others_run(self) -> None:
        await asyncio.sleep(0)
        give_up_at, idle_turns = self._class_acted_at + MAX_SECONDS_GIVEN_WAY, 0
        # A message takes a few turns of the loop to reach its service.
        while idle_turns < 4 and (began_at := time.perf_counter()) < give_up_at:
            await asyncio.sleep(0)
            is_idle = time.perf_counter() - began_at < _SECONDS_OF_AN_IDLE_TURN
            idle_turns = idle_turns + 1 if is_idle else 0


# SQLite has one writer, and waiting in line here is faster than waiting for its lock.
# PostgreSQL may wait for another web process's lock, which must not stop this one's loop for long.
call = ThreadBridge(
    "game", 1 if _IS_SQLITE else 2, head_start=0.1 if _IS_SQLITE else 0.03, is_busy=True
)
# For what may be slow, and that no move should wait behind.
call_aside = ThreadBridge("aside", 3, head_start=0.02)
# For the pages and sockets of a class that joins, a batch at a time.
call_for_a_crowd = ThreadBridge("crowd", 2, head_start=0.08)
call_in_a_lull = PatientBridge("alone", 2, head_start=0.05)


class BatchedCalls(Generic[_Request, _Result]):
    """Requests that come while the service is busy go to it together, so load makes each cheaper.

    The service answers in the order asked. An answer that is an exception is raised. Batches
    start at least `seconds_apart`, which makes them fuller. After a lull, one starts at once.
    """

    def __init__(
        self,
        service: Callable[[Sequence[_Request]], Sequence[_Result | Exception]],
        most: int,
        bridge: ThreadBridge = call,
        seconds_apart: float = 0.0,
    ) -> None:
        self._seconds_apart = seconds_apart
        self._service, self._most, self._bridge = service, most, bridge
        self._waiting: list[tuple[_Request, asyncio.Future[_Result]]] = []
        self._serving: asyncio.Task[None] | None = None

    async def __call__(self, request: _Request) -> _Result:
        answer: asyncio.Future[_Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, answer))
        if not self._serving or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return await answer

    async def _serve(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[: self._most], self._waiting[self._most :]
            next_at = time.perf_counter() + self._seconds_apart
            found = await self._bridge(self._answer, [request for request, _answer in batch])
            for (_request, answer), each in zip(batch, found, strict=True):
                if answer.done():
                    continue
                if isinstance(each, Exception):
                    answer.set_exception(each)
                else:
                    answer.set_result(each)
            if (left := next_at - time.perf_counter()) > 0:
                await asyncio.sleep(left)

    def _answer(self, requests: Sequence[_Request]) -> Sequence[Any]:
        try:
            return self._service(requests)
        except Exception as error:
            if len(requests) == 1 or isinstance(error, OUTAGE):
                return [error] * len(requests)
        # One broken group must not fail the others.
        return [self._answer([request])[0] for request in requests]
