"""How much a player is told about a move before making it, and when LA gets each rule."""

from enum import StrEnum

from server_sim.play.rules import Rules

LEVERS_AT_FIRST = 3
# The share of a game after which LA has every lever.
ALL_LEVERS_AFTER = 0.5


class Hints(StrEnum):
    NONE = "none"
    EFFECTS = "effects"
    POINTS = "points"


def levers_offered_after(rules: Rules) -> dict[str, float]:
    """For each of LA's levers, the share of the game that passes before LA's screen offers it."""
    in_order = sorted(rules.switches, key=lambda lever: not lever.is_on_at_first)
    later = max(1, len(in_order) - LEVERS_AT_FIRST)
    return {
        lever.key: ALL_LEVERS_AFTER * max(0, place - LEVERS_AT_FIRST) / later
        for place, lever in enumerate(in_order, start=1)
    }
