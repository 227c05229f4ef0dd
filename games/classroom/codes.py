"""The codes that people type: a room's, and each student's personal one."""

import re
import secrets
import textwrap
from collections.abc import Callable

# Letters alone, so that a phone needs one keyboard; no vowels, so that no word is spelt.
LETTERS = "BCDFGHJKMNPQRSTVWXZ"
ROOM_CODE_LENGTH = 5
PERSONAL_CODE_LENGTH = 6


def new_code(length: int, is_taken: Callable[[str], bool]) -> str:
    while True:
        if not is_taken(code := "".join(secrets.choice(LETTERS) for _letter in range(length))):
            return code


def normalised(typed: str) -> str:
    """The same however it was typed: `bcd fg`, `BCD-FG`."""
    return re.sub(r"[^A-Z0-9]", "", typed.upper())


def spaced(personal_code: str) -> str:
    """In groups of a few letters, which are easier to read out and to remember."""
    return " ".join(textwrap.wrap(personal_code, 3 if len(personal_code) <= 6 else 4))
