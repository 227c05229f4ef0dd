"""Requests that compute for long. While a class is connected, a helper process does it.

A thread would take turns with the game at every query, and so slow each move tenfold.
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

from frontend.database import PAGE_THREADS
from games.helper import Helper
from games.post import post
from server_sim.errors import RefusedError
from server_sim.text import phrase as _

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# Fewer are hardly slowed, and not worth the memory of a process.
FEWEST_SOCKETS = 20


class Lane:
    """Whoever waits for its helper holds a thread that serves pages, so the `places` are few."""

    def __init__(self, places: int, fewest_sockets: int = FEWEST_SOCKETS) -> None:
        self.helper, self.places, self.fewest_sockets = Helper(), Semaphore(places), fewest_sockets


# Two, so that a slider need not wait for an export. A preview is over in a moment.
PREVIEWS, FILES = Lane(PAGE_THREADS), Lane(2)
# A stranger's file is never parsed in the web process, whether or not a class is connected.
UPLOADS = Lane(3, fewest_sockets=0)


def offloaded(
    lane: Lane,
    function: Callable[_Arguments, _Result],
    *args: _Arguments.args,
    **kwargs: _Arguments.kwargs,
) -> _Result:
    if not post.is_in_a_web_process or post.count_boxes() < lane.fewest_sockets:
        return function(*args, **kwargs)
    work = pickle.dumps(partial(function, *args, **kwargs))
    with taking_one_of(lane.places):
        result: _Result = lane.helper.call(_in_django, translation.get_language(), work)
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
