"""Bots that are modest until they are wronged. B sees A's move, so it can answer at once."""

from collections.abc import Callable

from server_sim.i18n import phrase as _
from server_sim.play.bots.base import USERS, Bot, View
from server_sim.play.bots.behaviours import harsh, modest, was_wronged
from server_sim.play.choices import Choice, Role

FORGIVENESS = 1 / 3


def _punishing_when(is_angry: Callable[[View], bool]) -> Callable[[View], Choice]:
    return lambda view: (harsh if is_angry(view) else modest)(view.now)


def _by_the_latest_move(view: View) -> bool:
    if view.now.sight.role == Role.B:
        return view.now.once(was_wronged)
    # Nobody moves in a round that the server is down.
    latest = next((seen for seen in reversed(view.past()) if Role.B in seen.sight.moves), None)
    return latest is not None and latest.once(was_wronged)


def _for_ever(view: View) -> bool:
    return any(seen.once(was_wronged) for seen in (*view.past(), view.now))


def _for_some_rounds(view: View) -> bool:
    left = 0
    for seen in view.past():
        left = left - 1 if left else view.trigger_rounds * seen.once(was_wronged)
    return left > 0


BOTS = (
    Bot(
        "tit_for_tat",
        _("Tit for tat"),
        _("Is modest if the other’s latest move was, and harsh if not."),
        USERS,
        _punishing_when(_by_the_latest_move),
    ),
    Bot(
        "forgiving",
        _("Forgiving"),
        _("Plays tit for tat, but lets one wrong in three go."),
        USERS,
        _punishing_when(lambda v: _by_the_latest_move(v) and v.chance.random() >= FORGIVENESS),
    ),
    Bot(
        "trigger",
        _("Trigger"),
        _("Punishes a wrong for a set number of rounds, starting in the next."),
        USERS,
        _punishing_when(_for_some_rounds),
    ),
    Bot(
        "grim",
        _("Grim"),
        _("Is modest until the first wrong, and harsh for ever after."),
        USERS,
        _punishing_when(_for_ever),
    ),
)
