"""One line of text that a student has typed."""

import unicodedata


def tidied(typed: str) -> str:
    # Format characters reverse or hide text; the joiner stays, since emoji are built with it.
    kept = (
        character
        for character in unicodedata.normalize("NFC", " ".join(typed.split()))
        if unicodedata.category(character) not in ("Cc", "Cf", "Cs") or character == "\u200d"
    )
    return "".join(kept).strip(" \u200d")
