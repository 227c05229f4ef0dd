"""The kinds of run, such as a simulation or a debrief.

Each module in the setting `RUN_KIND_MODULES` defines one kind as `KIND`, or several as `KINDS`.
A kind that needs another app's models lives in that app.
"""

from functools import cache
from importlib import import_module
from typing import Any

from django.conf import settings

from games.experiments.run_kinds.base import RunKind


def kind_names() -> list[str]:
    """The names of the kinds that a person can start, and finds in their history."""
    return [name for name, kind in _kinds().items() if kind.is_listed]


def kind_named(name: str) -> RunKind[Any, Any]:
    return _kinds()[name]


@cache
def _kinds() -> dict[str, RunKind[Any, Any]]:
    kinds: dict[str, RunKind[Any, Any]] = {}
    for module in map(import_module, settings.RUN_KIND_MODULES):
        kinds |= getattr(module, "KINDS", None) or {module.KIND.name: module.KIND}
    return kinds
