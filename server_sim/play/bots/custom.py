"""Bots that users write. Nothing that one returns is trusted."""

import inspect
from collections.abc import Callable
from functools import partial

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.i18n import wording
from server_sim.play.bots import BOTS
from server_sim.play.bots.base import USERS, Bot, View
from server_sim.play.choices import Choice, Role
from server_sim.schema.keys import is_key, summary_from, title_from

Strategy = Callable[[View], Choice]

_SHIPPED = frozenset(BOTS)


def bot(*roles: str, title: str = "") -> Callable[[Strategy], Strategy]:
    """A decorator that registers a function as a bot, under the function's name.

    Args:
        *roles: The seats that it can play, out of "A", "B" and "LA". With none, A and B.
        title: Its name on pages. By default it is made from the function's name.

    Returns:
        The decorator. The function that it is put on takes a `View` and returns a `Choice`.
    """
    if not all(each in tuple(Role) for each in roles):
        raise TypeError('write it as @bot("A"), with any of the seats A, B and LA')

    def add(strategy: Strategy) -> Strategy:
        key = strategy.__name__
        if key in _SHIPPED:
            raise TypeError(f"a bot needs a name of its own, and {key!r} is a shipped bot's")
        if not is_key(key):
            raise TypeError(f"a bot is a function with a name in lower case, and not {key!r}")
        name = title or title_from(key)
        summary = summary_from(inspect.getdoc(strategy)) or name
        seats = tuple(map(Role, roles)) or USERS
        checked = partial(_checked, key, strategy)
        BOTS[key] = Bot(key, wording(name), wording(summary), seats, checked)
        return strategy

    return add


def unlisted(strategy: Strategy) -> Bot:
    """For one game. Its name may be another bot's, or none."""
    name = getattr(strategy, "__name__", type(strategy).__name__)
    return Bot(name, wording(name), wording(name), tuple(Role), partial(_checked, name, strategy))


def _checked(name: str, strategy: Strategy, view: View) -> Choice:
    where = {"bot": name, "round": view.now.sight.number}
    try:
        choice = strategy(view)
    except InputError:
        # From a policy, in one of its previews.
        raise
    except Exception as error:
        cause = _("the bot %(bot)s failed in round %(round)s: %(why)s", **where, why=repr(error))
        raise InputError.because(cause) from error
    if choice not in (option.choice for option in view.now.options):
        cause = _(
            "in round %(round)s, the bot %(bot)s returned %(what)s, and not the choice of one of "
            "its options",
            **where,
            what=repr(choice) if isinstance(choice, Choice | int | None) else type(choice).__name__,
        )
        raise InputError.because(cause)
    return choice
