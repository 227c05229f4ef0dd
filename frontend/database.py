"""Calling the services from async code."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from asgiref.sync import sync_to_async
from channels.db import DatabaseSyncToAsync
from django.db import connection

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# SQLite has one writer, and waiting in line here is faster than waiting for its lock.
_IS_SQLITE = connection.vendor == "sqlite"
_threads = ThreadPoolExecutor(1 if _IS_SQLITE else 4, thread_name_prefix="database")


async def call(
    service: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
) -> _Result:
    def in_thread() -> _Result:
        try:
            return service(*args, **kwargs)
        finally:
            if not _IS_SQLITE:
                connection.close()  # Back to the pool.

    return await sync_to_async(in_thread, thread_sensitive=False, executor=_threads)()


async def call_aside(service: Callable[[], None]) -> None:
    """For a service that may be slow, and that players should not wait behind."""
    await DatabaseSyncToAsync(service, thread_sensitive=False)()
