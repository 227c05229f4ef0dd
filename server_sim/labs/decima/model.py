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
    """`warm_start` is what imitation alone had made, before any reinforcement."""

    version: FirstVersion = 1
    lab: Literal["decima"] = "decima"
    weights: _Flat
    warm_start: _Flat

    @classmethod
    def of(cls, weights: Weights, warm_start: Weights) -> "Model":
        return cls(
            weights=[round(w, 5) for w in weights.tolist()],
            warm_start=[round(w, 5) for w in warm_start.tolist()],
        )

    @property
    def arrays(self) -> tuple[Weights, Weights]:
        return np.array(self.weights, np.float32), np.array(self.warm_start, np.float32)
