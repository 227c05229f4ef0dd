"""Telling which encoding a text file was saved in."""

import math
import re

import charset_normalizer

from server_sim.errors import InputError
from server_sim.i18n import phrase as _

# In order of preference. The library's own ranking takes some short UTF-8 files for Windows-1252.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "utf_16_le", "utf_16_be"]
# An accented letter, or two letters of another script. Text in Windows-1252 has neither.
_UTF_8_LETTER = re.compile(rb"\xc3[\x80-\xbf]|(?:[\xc4-\xef][\x80-\xbf]{1,2}){2}")


def encoding_of(content: bytes) -> str:
    """The codec that the text was saved with. Decode strictly: UTF-8 may yet be damaged."""
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    fitting = {name for match in matches for name in match.could_be_from_charset}
    if _UTF_8_LETTER.search(content):
        # As Windows-1252, one damaged character would garble every accent in the file.
        fitting.add("utf_8")
    for name in filter(fitting.__contains__, _ENCODINGS):
        start = content[:1000].decode(name, "ignore")
        # Almost any bytes decode as UTF-16, so with no byte order mark they must start in Latin.
        if "\0" not in start and (start[:1] <= "ÿ" or not name.startswith("utf_16_")):
            return "utf_8_sig" if name == "utf_8" else name
    raise InputError.because(_("is not a text file; save it as plain text in UTF-8"))


def damaged_character(error: UnicodeDecodeError, lines_before: int = 0) -> InputError:
    cause = _(
        "line %(line)s has a character that is damaged, or saved in another encoding than the "
        "rest of the file; correct or delete that line",
        line=lines_before + error.object.count(b"\n", 0, error.start) + 1,
    )
    return InputError.because(cause)
