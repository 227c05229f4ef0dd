"""The JSON that a round's row holds."""

from typing import Literal

from pydantic import BaseModel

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


ROUND_SCHEMAS: dict[str, type[BaseModel]] = {
    "penalties": Penalties,
    "occupants": Occupants,
    "plans": Plans,
    "outcome": Outcome,
    "chart": Chart,
}
