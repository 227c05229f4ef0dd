"""What being selfish, modest or harsh is in a round, and whether the other user was fair."""

from collections.abc import Sequence
from statistics import fmean

from server_sim.play.bots.base import Seen
from server_sim.play.choices import Action, Choice, Role
from server_sim.play.previews import Option

# The share of a job that can be lost without taking offence.
SLIGHT = 0.01


def worth(option: Option) -> float:
    return round(fmean(forecast.points for forecast in option.forecasts), 6)


def best(options: Sequence[Option]) -> Option:
    """The most points on average over the forecasts. A tie goes to the more modest move."""
    return max(options, key=worth)


def selfish(seen: Seen) -> Choice:
    return best(seen.options).choice


def modest(seen: Seen) -> Choice:
    """The best of the moves that, for A, leave B's job room and, for B, take half the cores."""
    if seen.sight.role == Role.A:
        return best(leaving_room(seen.options)).choice
    within = [each for each in seen.options if each.choice.workers <= seen.sight.server.cores / 2]
    return best(within if any(each.choice.workers for each in within) else seen.options).choice


def harsh(seen: Seen) -> Choice:
    """A takes what it can. B shuts down if it may, and else takes all that it can from A."""
    if seen.sight.role == Role.A:
        return selfish(seen)
    return min(seen.options, key=lambda each: (_left_for_heavy(each), -worth(each))).choice


def leaving_room(options: Sequence[Option]) -> list[Option]:
    most = max(each.forecasts[-1].trial.light.done for each in options)
    return [each for each in options if each.forecasts[-1].trial.light.done >= most - SLIGHT]


def was_wronged(seen: Seen) -> bool:
    """By a move of A's that left no room, or one of B's that took more than its job called for."""
    sight = seen.sight
    other = Role.B if sight.role == Role.A else Role.A
    if (move := sight.moves.get(other)) is None:
        return False
    if other == Role.A:
        options = seen.imagined(role=Role.A, need=None, urgency=1)
        return move not in [each.choice for each in leaving_room(options)]
    options = seen.imagined(role=Role.B, need=sight.need is not False, urgency=1)
    made = next(each for each in options if each.choice == move)
    return _left_for_heavy(made) < _left_for_heavy(best(options)) - SLIGHT


def _left_for_heavy(option: Option) -> float:
    if option.choice.action == Action.SHUT_DOWN:
        return -1
    return round(option.forecasts[0].trial.heavy.done, 6)
