from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from server_sim.labs.decima.network.layers import WEIGHT_COUNT, Weights
from server_sim.schema import FirstVersion, Schema

_Flat = Annotated[
    list[Annotated[float, Field(ge=-1e6, le=1e6)]],
    Field(min_length=WEIGHT_COUNT, max_length=WEIGHT_COUNT),
]


class Model(Schema):
    """A trained graph network.

    Attributes:
        weights: Its weights, as one flat list.
        warm_start: The weights after imitation alone, before any policy gradient.
    """

    version: FirstVersion = 1
    lab: Literal["decima"] = "decima"
    weights: _Flat
    warm_start: _Flat

    @classmethod
    def of(cls, weights: Weights, warm_start: Weights) -> "Model":
        """Returns the model of the arrays `weights` and `warm_start`, rounded to five decimals."""
        return cls(
            weights=[round(w, 5) for w in weights.tolist()],
            warm_start=[round(w, 5) for w in warm_start.tolist()],
        )

    @property
    def arrays(self) -> tuple[Weights, Weights]:
        """The weights and the warm start, as arrays."""
        return np.array(self.weights, np.float32), np.array(self.warm_start, np.float32)
