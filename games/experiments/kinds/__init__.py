"""The kinds of run. Each is a module here that defines `KIND`."""

from importlib import import_module
from typing import Any

from games.experiments.kinds.base import RunKind


def kind_named(name: str) -> RunKind[Any, Any]:
    kind: RunKind[Any, Any] = import_module(f"{__name__}.{name}").KIND
    return kind
