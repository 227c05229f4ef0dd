import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


def sum_by(group: Indices, values: Floats, groups: int = 0) -> Floats:
    return np.bincount(group, values, groups).astype(np.float64, copy=False)


def total(values: Floats) -> float:
    """As `sum`, whose wrapper costs as much as adding a thousand numbers."""
    return float(np.add.reduce(values))


def least(values: Floats) -> float:
    """Infinite for no values. `argmin` is several times as fast as `min` on short arrays."""
    return float(values[values.argmin()]) if len(values) else math.inf
