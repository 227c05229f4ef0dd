from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import Any, TypeVar

from server_sim.i18n import Phrase
from server_sim.play.choices import Choice, Role
from server_sim.play.previews import Option, Previewer
from server_sim.play.visibility import Observation

USERS = (Role.A, Role.B)

_Answer = TypeVar("_Answer")


@dataclass
class RoundView:
    """One round from one seat. The previewer holds the room's rules, which everyone is told."""

    previewer: Previewer
    sight: Observation
    last_heavy_move: Choice | None = None
    _answers: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def options(self) -> Sequence[Option]:
        return self.previewer.options(self.sight, self.last_heavy_move)

    def imagined(self, **changes: Any) -> Sequence[Option]:
        """The previews from another seat, or under other conditions."""
        return self.previewer.options(replace(self.sight, **changes), self.last_heavy_move)

    def once(self, question: Callable[["RoundView"], _Answer]) -> _Answer:
        """A bot goes over the whole past before each move, so answers are kept."""
        if question not in self._answers:
            self._answers[question] = question(self)
        answer: _Answer = self._answers[question]
        return answer


@dataclass(frozen=True)
class View:
    """`past` is called only by the bots that remember, since it may have to be fetched."""

    now: RoundView
    past: Callable[[], Sequence[RoundView]]
    chance: Random
    trigger_rounds: int

    @property
    def rng(self) -> Random:
        """A seeded random generator. `chance` is its earlier name."""
        return self.chance


@dataclass(frozen=True)
class Bot:
    key: str
    title: Phrase
    summary: Phrase
    roles: tuple[Role, ...]
    choose: Callable[[View], Choice]
