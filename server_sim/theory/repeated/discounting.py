"""What a state is worth when play goes on from it for ever."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeVar

_State = TypeVar("_State", bound=Hashable)


def discounted_values(
    rewards: Mapping[_State, Any], onward: Mapping[_State, Mapping[_State, Any]], discount: Any
) -> dict[_State, Any]:
    """Solves v = reward + discount × E[v of the next state]. Exact, when given fractions."""
    fixed = dict(rewards)
    weights = {
        s: {to: discount * probability for to, probability in onward[s].items()} for s in rewards
    }
    for state, own in weights.items():
        leaving = 1 - own.pop(state, 0)
        fixed[state] /= leaving
        own.update({to: weight / leaving for to, weight in own.items()})
        for other, theirs in weights.items():
            if (through := theirs.pop(state, None)) is not None:
                fixed[other] += through * fixed[state]
                for to, weight in own.items():
                    theirs[to] = theirs.get(to, 0) + through * weight
    return fixed
