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

from games.classroom.addresses import of_player
from games.helper import Helper
from games.post import Letter, post
from server_sim.play.choices import Role
from server_sim.play.previews import Question, options_as_json

MOST_REMEMBERED = 2000
MOST_AT_ONCE = 20
# Each trip to the helper interrupts the game, so a busy hall makes fewer and fuller ones.
SECONDS_TO_GATHER = 0.01

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wanted:
    stored_rules: str
    question: Question

    @property
    def name(self) -> str:
        return f"{hash(self):x}"


@dataclass
class Forecaster:
    helper: Helper = field(default_factory=Helper)
    _known: dict[Wanted, orjson.Fragment] = field(default_factory=dict)
    _wanted_by: dict[int, Wanted] = field(default_factory=dict)
    _waiting: dict[Wanted, set[int]] = field(default_factory=dict)
    _changed: threading.Condition = field(default_factory=threading.Condition)

    def known(self, wanted: Wanted) -> orjson.Fragment | None:
        return self._known.get(wanted)

    def order(self, by_player: Mapping[int, Wanted | None]) -> None:
        """Each takes the place of what that player waited for."""
        with self._changed:
            for player_id, wanted in by_player.items():
                if (earlier := self._wanted_by.pop(player_id, None)) and earlier != wanted:
                    self._waiting[earlier].discard(player_id)
                    if not self._waiting[earlier]:
                        del self._waiting[earlier]
                if wanted:
                    self._wanted_by[player_id] = wanted
                    self._waiting.setdefault(wanted, set()).add(player_id)
            if self._waiting:
                self._changed.notify()

    def start(self) -> None:
        threading.Thread(target=self._serve, name="forecasts", daemon=True).start()

    def fill_next_orders(self) -> None:
        with self._changed:
            # The users' take less work, and they have half the time that LA has.
            first = sorted(self._waiting, key=lambda each: each.question.role == Role.LA)
        first = first[:MOST_AT_ONCE]
        try:
            self._work_out([each for each in first if each not in self._known])
        finally:
            with self._changed:
                waiting = {each: self._waiting.pop(each, set()) for each in first}
                for player_id in set().union(*waiting.values()):
                    del self._wanted_by[player_id]
        letters = []
        for wanted, player_ids in waiting.items():
            message = {"type": "forecasts", "about": wanted.name, "options": self._known[wanted]}
            text = orjson.dumps(message).decode()
            letters += [Letter(of_player(player_id), text) for player_id in player_ids]
        post.send(letters)
        while len(self._known) > MOST_REMEMBERED:
            del self._known[next(iter(self._known))]

    def _work_out(self, new: list[Wanted]) -> None:
        found = self.helper.call(options_as_json, [(w.stored_rules, w.question) for w in new])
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
            except Exception:
                logger.exception("Could not work out a forecast")
            time.sleep(SECONDS_TO_GATHER)


forecaster = Forecaster()
