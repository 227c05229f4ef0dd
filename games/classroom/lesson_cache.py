"""A cache of parsed lessons, shared by every room that plays by the same numbers."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Annotated

from pydantic import Field

from games.catalog.sequences import MAX_TREATMENTS, Arrangement, check_go_together
from server_sim.lessons import Lesson
from server_sim.live.allocation import AllocatorCache
from server_sim.play.live_rules import LiveRules
from server_sim.play.predictions import possible_answers
from server_sim.play.previews import Previewer, previewer_for
from server_sim.play.rules import Rules
from server_sim.schema import FirstVersion


class PartSetup(Arrangement):
    """One part of a room. It has its own copy of each lesson, which may change or go."""

    version: FirstVersion = 1
    lessons: Annotated[tuple[Lesson, ...], Field(min_length=1, max_length=MAX_TREATMENTS)]

    @classmethod
    def of(cls, lessons: list[Lesson], arrangement: Arrangement) -> "PartSetup":
        given = arrangement.model_dump(include=set(Arrangement.model_fields))
        check_go_together(lessons)
        return cls.parse({"lessons": lessons, **given})

    @property
    def live(self) -> LiveRules | None:
        """Treatments have one clock."""
        return self.lessons[0].rules.live

    @property
    def first_round(self) -> int:
        return 0 if self.practice and not self.live else 1


@dataclass(frozen=True, eq=False)
class CachedLesson:
    lesson: Lesson
    rules: Rules
    # What another process is sent, and what forecasts are remembered by.
    stored_rules: str

    @property
    def previewer(self) -> Previewer:
        return previewer_for(self.stored_rules)

    @cached_property
    def possible_answers(self) -> Callable[[frozenset[str], str], tuple[str, ...]]:
        """To a prediction, by the levers that are on and the seat that it is about."""
        return lru_cache(maxsize=256)(partial(possible_answers, self.rules))

    @cached_property
    def settings(self) -> AllocatorCache:
        """For a game in real time."""
        return AllocatorCache(self.rules)


def parse_setup(stored_setup: object) -> tuple[PartSetup, tuple[CachedLesson, ...]]:
    return _parsed(json.dumps(stored_setup))


@lru_cache(maxsize=64)
def _parsed(stored_setup: str) -> tuple[PartSetup, tuple[CachedLesson, ...]]:
    setup = PartSetup.parse(json.loads(stored_setup))
    games = (CachedLesson(each, each.rules, each.rules.model_dump_json()) for each in setup.lessons)
    return setup, tuple(games)
