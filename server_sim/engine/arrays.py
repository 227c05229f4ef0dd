import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


def sum_by(group: Indices, values: Floats, groups: int = 0) -> Floats:
    return np.bincount(group, values, groups).astype(np.float64, copy=False)
