from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from pydantic import BaseModel

from games.tidy import TidyTable
from server_sim.schema import Schema

Parameters = TypeVar("Parameters", bound=Schema)
Result = TypeVar("Result", bound=BaseModel)


class Report(Protocol):
    def __call__(self, look: Callable[[], tuple[float, BaseModel]]) -> None:
        """Call often. Now and then it calls `look`, for the fraction done and what to show.

        It raises once the run is no longer wanted.
        """


@dataclass(frozen=True)
class RunKind(Generic[Parameters, Result]):
    name: str
    parameters: type[Parameters]
    result: type[Result]
    queue: Callable[[Parameters], str]
    execute: Callable[[Parameters, int, Report], Result]
    display: Callable[[Result], BaseModel]
    tables: Mapping[str, Callable[[Parameters, Result], TidyTable]]
