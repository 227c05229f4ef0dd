"""NumPy records that compiled code can read."""

from typing import Any

import numpy as np


def record_dtype(whole: str, real: str = "") -> np.dtype[Any]:
    """A row for compiled code, from the names of its whole and its real numbers."""
    kinds = (("i8", whole), ("f8", real))
    return np.dtype([(name, kind) for kind, names in kinds for name in names.split()])
