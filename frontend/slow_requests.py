"""Running slow requests in a process pool while a class is connected.

A thread would compete with the game for Python's GIL, and so slow each move tenfold.
"""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Semaphore
from typing import Any, ParamSpec, TypeVar

import django
from django.apps import apps
from django.db import connection
from django.utils import translation

from frontend.sync_bridge import PAGE_THREADS
from games.core.process_pool import ProcessPool
from games.core.pubsub import pubsub
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# Fewer are hardly slowed, and not worth the memory of a process.
MIN_SOCKETS = 20


class LimitedPool:
    """Whoever waits for its process holds a thread that serves pages, so the `places` are few."""

    def __init__(self, places: int, fewest_sockets: int = MIN_SOCKETS) -> None:
        self.pool, self.places, self.fewest_sockets = (
            ProcessPool(),
            Semaphore(places),
            fewest_sockets,
        )


# Two, so that a slider need not wait for an export. A preview is over in a moment.
PREVIEWS, FILES = LimitedPool(PAGE_THREADS), LimitedPool(2)
# A large course takes a minute to export, and a class may begin meanwhile.
COURSE_FILES = LimitedPool(2, fewest_sockets=0)
# A stranger's file is never parsed in the web process, whether or not a class is connected.
UPLOADS = LimitedPool(3, fewest_sockets=0)


def run_in_pool(
    limited: LimitedPool,
    function: Callable[_Arguments, _Result],
    *args: _Arguments.args,
    **kwargs: _Arguments.kwargs,
) -> _Result:
    if not pubsub.is_in_a_web_process or pubsub.count_topics() < limited.fewest_sockets:
        return function(*args, **kwargs)
    work = pickle.dumps(partial(function, *args, **kwargs))
    with taking_one_of(limited.places):
        result: _Result = limited.pool.call(_in_django, translation.get_language(), work)
    return result


@contextmanager
def taking_one_of(places: Semaphore) -> Iterator[None]:
    """If no place is free, the request is refused at once."""
    if not places.acquire(blocking=False):
        raise RefusedError("busy", _("The server is busy. Try again in a moment."))
    try:
        yield
    finally:
        places.release()


def _in_django(language: str | None, work: bytes) -> Any:
    """`work` may hold rows, which cannot be unpickled until Django is set up."""
    if not apps.ready:
        django.setup()
    try:
        with translation.override(language):
            return pickle.loads(work)()
    finally:
        connection.close()
