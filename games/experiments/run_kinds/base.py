"""What a kind of run must define."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from pydantic import BaseModel

from games.accounts.models import Visitor
from games.exports.tables import ExportTable
from server_sim.i18n import Phrase
from server_sim.schema import Schema

Parameters = TypeVar("Parameters", bound=Schema)
Result = TypeVar("Result", bound=BaseModel)
PartResult = TypeVar("PartResult", bound=BaseModel)


class ProgressReporter(Protocol):
    def __call__(self, look: Callable[[], tuple[float, BaseModel | None]]) -> None:
        """Call often. Now and then it calls `look`, for the fraction done and what to show.

        It raises once the run is no longer wanted.
        """

    def load(self) -> str:
        """What an earlier attempt at this run saved, if anything."""

    def save(self, state: str) -> None: ...


def as_progress(report: ProgressReporter) -> Callable[[float], None]:
    """For a run with nothing to show until its end."""
    return lambda fraction: report(lambda: (fraction, None))


@dataclass(frozen=True)
class Split(Generic[Parameters, PartResult, Result]):
    """How a large run is shared: workers `execute` its numbered parts, and one does the `join`."""

    count: Callable[[Parameters], int]
    result: type[PartResult]
    execute: Callable[[Parameters, int, ProgressReporter], PartResult]
    join: Callable[[Parameters, Sequence[PartResult]], Result]


@dataclass(frozen=True)
class RunKind(Generic[Parameters, Result]):
    name: str
    title: Phrase
    parameters: type[Parameters]
    result: type[Result]
    describe: Callable[[Parameters], str]
    queue: Callable[[Parameters], str]
    execute: Callable[[Parameters, ProgressReporter], Result]
    display: Callable[[Parameters, Result], BaseModel] | None = None
    # A stored display of an earlier version is made again from the result, when it is shown.
    display_version: int = 1
    # Takes the place of what `describe` said, once there is a result.
    conclude: Callable[[Parameters, Result], str] | None = None
    table_names: Sequence[str] = ()
    tables: Callable[[Parameters, Result], Mapping[str, ExportTable]] = lambda _given, _result: {}
    seed: Callable[[Parameters], int] = lambda _parameters: 0
    # Further downloads, as text by file name.
    files: Mapping[str, Callable[[Result], str]] = field(default_factory=dict)
    has_files: Callable[[Result], bool] = lambda _result: True
    # The result as a read-only link gives it, if the whole result holds the names of people.
    for_others: Callable[[Result], Result] | None = None
    # What tells two runs apart beyond `describe`, as sentences for its page and for the search.
    details: Callable[[Parameters], list[str]] = lambda _parameters: []
    # It takes the place of `execute` when it counts more than one part.
    split: Split[Parameters, Any, Result] | None = None
    # Raises `RefusedError` if the parameters name something that is not this visitor's.
    check_owner: Callable[[Visitor, Parameters], None] = lambda _owner, _parameters: None

    @property
    def is_listed(self) -> bool:
        """A kind with nothing to display has no page: a lesson or a room shows its result."""
        return self.display is not None
