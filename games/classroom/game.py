"""Parsed rules and their previews, shared by every room that plays by the same numbers."""

import json
from dataclasses import dataclass
from functools import lru_cache

from server_sim.play.previews import Previewer
from server_sim.play.rules import Rules


@dataclass(frozen=True)
class Game:
    rules: Rules
    previewer: Previewer


def game_for(stored_rules: object) -> Game:
    return _parsed(json.dumps(stored_rules, sort_keys=True))


@lru_cache(maxsize=16)
def _parsed(stored_rules: str) -> Game:
    rules = Rules.parse(json.loads(stored_rules))
    return Game(rules, Previewer(rules))
