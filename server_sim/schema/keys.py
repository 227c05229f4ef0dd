"""The keys that policies and bots go by, and the words for one whose author gave none."""

import inspect
import re
from collections.abc import Collection

from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.schema.spelling import nearest


def is_key(name: object) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name))


def title_from(key: str) -> str:
    return key.replace("_", " ").capitalize()


def summary_from(docstring: str | None) -> str:
    return inspect.cleandoc(docstring or "").partition("\n")[0]


def unknown_name(name: object, known: Collection[str]) -> Phrase:
    """Of a policy or a bot, which a plugin may have added."""
    if not isinstance(name, str):
        return _("must be one of %(kinds)s", kinds=", ".join(known))
    if suggestion := nearest(name, known):
        return _(
            "“%(name)s” is not known; did you mean “%(kind)s”?", name=name[:40], kind=suggestion
        )
    return _(
        "“%(name)s” is not known. Load its plugin, or use one of %(kinds)s",
        name=name[:40],
        kinds=", ".join(known),
    )
