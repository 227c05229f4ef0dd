"""Requests that compute for long. While a class is connected, a helper process does it.

A thread would take turns with the game at every query, and so slow each move tenfold.
"""

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any, ParamSpec, TypeVar

import django
from django.apps import apps
from django.db import connection
from django.utils import translation

from games.helper import Helper
from games.post import post

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# Fewer are hardly slowed, and not worth the memory of a process.
FEWEST_SOCKETS = 20
# Two, so that a slider need not wait for an export.
PREVIEWS, FILES = Helper(), Helper()


def offloaded(
    helper: Helper,
    function: Callable[_Arguments, _Result],
    *args: _Arguments.args,
    **kwargs: _Arguments.kwargs,
) -> _Result:
    if post.count_boxes() < FEWEST_SOCKETS:
        return function(*args, **kwargs)
    work = pickle.dumps(partial(function, *args, **kwargs))
    result: _Result = helper.call(_in_django, translation.get_language(), work)
    return result


def _in_django(language: str | None, work: bytes) -> Any:
    """`work` may hold rows, which cannot be unpickled until Django is set up."""
    if not apps.ready:
        django.setup()
    try:
        with translation.override(language):
            return pickle.loads(work)()
    finally:
        connection.close()
