"""The kinds of run. A module here defines one as `KIND`, or several as `KINDS` by their names."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from games.experiments.kinds.base import RunKind


def kind_names() -> list[str]:
    """Of those that a person can start, and finds in their history."""
    return [name for name, kind in _kinds().items() if kind.is_listed]


def kind_named(name: str) -> RunKind[Any, Any]:
    return _kinds()[name]


@cache
def _kinds() -> dict[str, RunKind[Any, Any]]:
    modules = [import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    single = {each.KIND.name: each.KIND for each in modules if hasattr(each, "KIND")}
    return single | {k: v for each in modules for k, v in getattr(each, "KINDS", {}).items()}
