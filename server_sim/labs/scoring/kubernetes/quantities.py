"""Kubernetes' way of writing amounts, such as 500m and 2Gi."""

import math
import re

MIB = 2**20
SUFFIXES = {
    "": 1.0,
    **{letter: 1000.0**-power for power, letter in enumerate("mun", 1)},
    **{letter: 1000.0**power for power, letter in enumerate("kMGTPE", 1)},
    **{f"{letter}i": 1024.0**power for power, letter in enumerate("KMGTPE", 1)},
}
_QUANTITY = re.compile(
    r"(\+?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][+-]?\d{1,2})?)\s*([a-zA-Z]{0,2})"
)


def quantity(text: str) -> float:
    """NaN if it is none."""
    found = _QUANTITY.fullmatch(text.strip())
    return float(found[1]) * SUFFIXES.get(found[2], math.nan) if found else math.nan
