"""What being selfish, modest or harsh is in a round, and whether the other user was fair."""

from collections.abc import Sequence

from server_sim.play.bots.base import RoundView
from server_sim.play.choices import LIGHTS, Action, Choice, Role
from server_sim.play.previews import Option

# The share of a job that can be lost without taking offence.
SLIGHT = 0.01


def best(options: Sequence[Option]) -> Option:
    """The most points on average over the forecasts. A tie goes to the more modest move."""
    return max(options, key=lambda option: option.points)


def best_response(seen: RoundView) -> Choice:
    """Picks the selfish move.

    Args:
        seen: The round, such as `view.now`.

    Returns:
        The move with the most forecast points. B also books a lever that would help its next job.
    """
    choice, levers = best(seen.options).choice, seen.sight.levers
    if seen.sight.role != Role.B or (lever := seen.previewer.rules.bookable) is None:
        return choice
    booked, unbooked = (
        best(seen.imagined(role=Role.A, levers=each, urgency=1, penalties=())).forecasts[-1]
        for each in (levers | {lever.key}, levers - {lever.key})
    )
    gains = booked.trial.light.done > unbooked.trial.light.done + SLIGHT
    return choice.booking(lever.key) if gains else choice


def modest(seen: RoundView) -> Choice:
    """Picks the best of the considerate moves.

    Args:
        seen: A round from A's or B's seat.

    Returns:
        For A, a move that leaves room for B's job. For B, one that takes at most an equal share.
    """
    if seen.sight.role == Role.A:
        return best(leaving_room(seen.options)).choice
    share = seen.previewer.rules.server_with(seen.sight.levers).cores / (1 + len(seen.sight.needs))
    within = [each for each in seen.options if each.choice.workers <= share]
    return best(within if any(each.choice.workers for each in within) else seen.options).choice


def harsh(seen: RoundView) -> Choice:
    """Picks the move that takes the most from the other user.

    Args:
        seen: A round from A's or B's seat.

    Returns:
        For A, the best response. For B, a shutdown if it may, or else what leaves A the least.
    """
    if seen.sight.role == Role.A:
        return best_response(seen)
    return min(seen.options, key=lambda each: (_left_for_heavy(each), -each.points)).choice


def leaving_room(options: Sequence[Option]) -> list[Option]:
    most = max(each.forecasts[-1].trial.light.done for each in options)
    fair = [each for each in options if each.forecasts[-1].trial.light.done >= most - SLIGHT]
    least = min(each.forecasts[-1].trial.light.wait for each in fair)
    return [each for each in fair if each.forecasts[-1].trial.light.wait <= least + SLIGHT]


def was_wronged(seen: RoundView) -> bool:
    """Tells whether the other user was unfair in a round.

    Args:
        seen: A round from A's or B's seat.

    Returns:
        For B, whether A's move left no room. For A, whether a B took more than its job needed.
    """
    sight = seen.sight
    if sight.role == Role.A:
        return any(_took_too_much(seen, seat) for seat in LIGHTS if seat in sight.moves)
    if (move := sight.moves.get(Role.A)) is None:
        return False
    options = seen.imagined(role=Role.A, need=None, urgency=1)
    return move not in [each.choice for each in leaving_room(options)]


def _took_too_much(seen: RoundView, seat: str) -> bool:
    need = seen.sight.needs[seat] is not False
    options = seen.imagined(seat=seat, role=Role.B, need=need, urgency=1)
    made = next(each for each in options if each.choice == seen.sight.moves[seat])
    return _left_for_heavy(made) < _left_for_heavy(best(options)) - SLIGHT


def _left_for_heavy(option: Option) -> float:
    if option.choice.action == Action.SHUT_DOWN:
        return -1
    return round(option.forecasts[0].trial.heavy.done, 6)
