"""The forecasts on a move form. New ones take dozens of simulations, so no move waits for them.

A form goes out with its forecasts if they are known, and otherwise names those that will follow.
"""

import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import orjson

from games.core.process_pool import PoolClosedError, ProcessPool
from games.core.pubsub import Publication, pubsub
from server_sim.play.choices import Role
from server_sim.play.hints import Hints
from server_sim.play.previews import PreviewRequest, options_as_json

MAX_CACHED = 2000
MAX_AT_ONCE = 20
# Each call to the process pool interrupts the game, so a busy hall makes fewer and fuller ones.
SECONDS_TO_GATHER = 0.01

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ForecastRequest:
    stored_rules: str
    question: PreviewRequest
    hints: Hints

    @property
    def name(self) -> str:
        return f"{hash(self):x}"


@dataclass
class Forecaster:
    pool: ProcessPool = field(default_factory=ProcessPool)
    # Only a web process has players to send forecasts to.
    may_start: bool = False
    _known: dict[ForecastRequest, orjson.Fragment] = field(default_factory=dict)
    _wanted_by: dict[str, ForecastRequest] = field(default_factory=dict)
    _waiting: dict[ForecastRequest, set[str]] = field(default_factory=dict)
    _changed: threading.Condition = field(default_factory=threading.Condition)
    _thread: threading.Thread | None = None

    def known(self, request: ForecastRequest) -> orjson.Fragment | None:
        return self._known.get(request)

    def order(self, by_topic: Mapping[str, ForecastRequest | None]) -> None:
        """By each player's topic. It takes the place of what that player waited for."""
        with self._changed:
            for topic, request in by_topic.items():
                if (earlier := self._wanted_by.pop(topic, None)) and earlier != request:
                    self._waiting[earlier].discard(topic)
                    if not self._waiting[earlier]:
                        del self._waiting[earlier]
                if request:
                    self._wanted_by[topic] = request
                    self._waiting.setdefault(request, set()).add(topic)
            if self._waiting:
                self.start()
                self._changed.notify()

    def start(self) -> None:
        """Only once. Its process holds 50 MB, so it waits for a game."""
        with self._changed:
            if self.may_start and not self._thread:
                self._thread = threading.Thread(target=self._serve, name="forecasts", daemon=True)
                self._thread.start()

    def fill_next_orders(self) -> None:
        with self._changed:
            # The users' take less work, and they have half the time that LA has.
            first = sorted(self._waiting, key=lambda each: each.question.role == Role.LA)
        first = first[:MAX_AT_ONCE]
        try:
            self._work_out([each for each in first if each not in self._known])
        finally:
            with self._changed:
                waiting = {each: self._waiting.pop(each, set()) for each in first}
                for topic in set().union(*waiting.values()):
                    del self._wanted_by[topic]
        publications = []
        for request, topics in waiting.items():
            message = {"type": "forecasts", "about": request.name, "options": self._known[request]}
            text = orjson.dumps(message).decode()
            publications += [Publication(topic, text) for topic in topics]
        pubsub.send(publications)
        while len(self._known) > MAX_CACHED:
            del self._known[next(iter(self._known))]

    def _work_out(self, new: list[ForecastRequest]) -> None:
        asked = [(each.stored_rules, each.question, each.hints) for each in new]
        found = self.pool.call(options_as_json, asked)
        self._known.update(zip(new, map(orjson.Fragment, found), strict=True))

    def _serve(self) -> None:
        # Loads the engine there before the first form needs it.
        with suppress(Exception):
            self._work_out([])
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
            try:
                self.fill_next_orders()
            except PoolClosedError:
                return
            except Exception:
                logger.exception("Could not work out a forecast")
            time.sleep(SECONDS_TO_GATHER)


forecaster = Forecaster()
