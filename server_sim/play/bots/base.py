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
    """One round from a bot's seat: what it can see, and what it can do.

    Attributes:
        previewer: Works out forecasts from the room's rules, which everyone is told.
        sight: What the seat knows of the round.
        last_heavy_move: A's move in the round before, which LA's forecasts assume again.
    """

    previewer: Previewer
    sight: Observation
    last_heavy_move: Choice | None = None
    _answers: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def options(self) -> Sequence[Option]:
        """The legal moves with their forecasts, the most modest first."""
        return self.previewer.options(self.sight, self.last_heavy_move)

    def imagined(self, **changes: Any) -> Sequence[Option]:
        """Returns the options as they would be with these `changes` to `sight`, such as a role."""
        return self.previewer.options(replace(self.sight, **changes), self.last_heavy_move)

    def once(self, question: Callable[["RoundView"], _Answer]) -> _Answer:
        """Returns `question(self)`, cached, since bots reread the whole past at each move."""
        if question not in self._answers:
            self._answers[question] = question(self)
        answer: _Answer = self._answers[question]
        return answer


@dataclass(frozen=True)
class View:
    """What a bot is given when it is to move.

    Attributes:
        now: The current round.
        past: A function that returns the earlier rounds, with their results.
        chance: A seeded random generator. Use it as `rng`.
        trigger_rounds: For how many rounds a trigger bot punishes.
    """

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
