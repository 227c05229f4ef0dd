"""The JSON that a round's row holds."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from server_sim.engine.limits import Penalty
from server_sim.play.choices import Plan, SeatName
from server_sim.play.scoring import Outcome
from server_sim.results import Chart


class Penalties(BaseModel):
    version: Literal[1] = 1
    penalties: tuple[Penalty, ...]


class Occupants(BaseModel):
    """The ids of the players in their seats when a round was scored."""

    version: Literal[1] = 1
    players: dict[SeatName, int]


class Plans(BaseModel):
    """The replies that each B has set in advance."""

    version: Literal[1] = 1
    seats: dict[SeatName, Plan] = {}


_Answers = dict[SeatName, dict[SeatName, Annotated[str, Field(max_length=20)]]]


class Predictions(BaseModel):
    """By the seat that predicted, and then by the seat whose move it predicted."""

    version: Literal[1] = 1
    this_round: _Answers = {}
    next_round: _Answers = {}


ROUND_SCHEMAS: dict[str, type[BaseModel]] = {
    "penalties": Penalties,
    "occupants": Occupants,
    "plans": Plans,
    "predictions": Predictions,
    "outcome": Outcome,
    "chart": Chart,
}
