"""Sanitising what students type: nicknames and chat messages."""

import unicodedata
from collections.abc import Iterable

from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _

MAX_NICKNAME_LENGTH = 24


def sanitise_line(typed: str) -> str:
    # Format characters reverse or hide text; the joiner stays, since emoji are built with it.
    kept = (
        character
        for character in unicodedata.normalize("NFC", " ".join(typed.split()))
        if unicodedata.category(character) not in ("Cc", "Cf", "Cs") or character == "\u200d"
    )
    return "".join(kept).strip(" \u200d")


def free_nickname(taken: Iterable[str], typed: str) -> str:
    if not 0 < len(nickname := sanitise_line(typed)) <= MAX_NICKNAME_LENGTH:
        cause = _("A nickname has 1 to %(most)s characters.", most=MAX_NICKNAME_LENGTH)
        raise RefusedError("nickname", cause)
    if nickname.casefold() in map(str.casefold, taken):
        cause = _("Someone in this room already has that nickname. Pick another.")
        raise RefusedError("taken", cause)
    return nickname
