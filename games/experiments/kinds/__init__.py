"""The kinds of run. Each is a module here that defines `KIND`."""

import pkgutil
from importlib import import_module
from typing import Any

from games.experiments.kinds.base import RunKind


def kind_names() -> list[str]:
    """Of those that a person can start, and finds in their history."""
    names = (module.name for module in pkgutil.iter_modules(__path__) if module.name != "base")
    return [name for name in names if kind_named(name).is_listed]


def kind_named(name: str) -> RunKind[Any, Any]:
    kind: RunKind[Any, Any] = import_module(f"{__name__}.{name}").KIND
    return kind
