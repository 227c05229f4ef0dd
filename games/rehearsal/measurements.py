"""What a rehearsal is asked to do, and what it measures."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field

from server_sim.i18n import phrase as _
from server_sim.play.rules import MAX_ROUNDS
from server_sim.schema import About, FirstVersion, Number, Schema, WholeNumber

MAX_PLAYERS = 2000


class RehearsalPlan(Schema):
    version: FirstVersion = 1
    players: Annotated[WholeNumber, Field(ge=1, le=MAX_PLAYERS), About(_("Students"))] = 200
    spread: Annotated[Number, Field(ge=0, le=60), About(_("Seconds in which all move"))] = 3.0
    rounds: Annotated[WholeNumber, Field(ge=1, lt=MAX_ROUNDS), About(_("Rounds"))] = 5
    seed: Annotated[WholeNumber, Field(ge=0, lt=2**32)] = 0


class Latencies(BaseModel):
    p50_ms: float
    p95_ms: float
    max_ms: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> "Latencies":
        p50, p95, most = (1000 * np.percentile(seconds or [0.0], [50, 95, 100])).round(1).tolist()
        return cls(p50_ms=p50, p95_ms=p95, max_ms=most)


class Measurements(Latencies):
    """A wait runs from a group's last move being sent to its last member having the result.

    B moves after A, so a slow server can stretch a round's moves: `moving_s` is the longest.
    `forecasts` are the waits from getting a move form to getting its forecasts, or moving without.
    """

    version: Literal[1] = 1
    moves_sent: int
    moves_stored: int
    joining_s: float
    moving_s: float
    by_round: list[Latencies]
    forecasts: Latencies
    moves_without_forecasts: int


class Stopwatch:
    def __init__(self) -> None:
        self.moves_sent = 0
        self._began_at: dict[int, float] = {}
        self._moved_at: dict[int, dict[int, float]] = defaultdict(dict)
        self._heard_at: dict[int, dict[int, float]] = defaultdict(dict)

    def begin(self, number: int) -> None:
        self._began_at[number] = time.perf_counter()

    def move_sent(self, number: int, group: int) -> None:
        self.moves_sent += 1
        self._moved_at[number][group] = time.perf_counter()

    def result_heard(self, number: int, group: int) -> None:
        """Once for each member."""
        self._heard_at[number][group] = time.perf_counter()

    def by_round(self) -> list[Latencies]:
        return [Latencies.of(self._seconds(number)) for number in self._moved_at]

    def overall(self) -> Latencies:
        return Latencies.of([each for number in self._moved_at for each in self._seconds(number)])

    def longest_moving(self) -> float:
        spans = (max(at.values()) - self._began_at[n] for n, at in self._moved_at.items())
        return round(max(spans, default=0.0), 2)

    def _seconds(self, number: int) -> list[float]:
        return [self._heard_at[number][group] - at for group, at in self._moved_at[number].items()]
