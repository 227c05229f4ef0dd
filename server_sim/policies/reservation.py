from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim.engine.limits import Limits, ReservedCores
from server_sim.engine.spec import Actor, Cores
from server_sim.policies.base import Policy
from server_sim.schema import Keyword, Name
from server_sim.text import Phrase
from server_sim.text import phrase as _


class Reservation(Policy):
    """Cores that only one role or user can use, and that idle otherwise."""

    title = _("Reservation")

    kind: Annotated[Literal["reservation"], Keyword] = "reservation"
    applies_to: Name = "B"
    cores: Cores

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        limits.reservations.append(ReservedCores(self.cores, frozenset(a.name for a in actors)))

    def describe(self) -> Phrase:
        return _(
            "%(cores)s cores are held for %(who)s, used or not.", who=self.who, cores=self.cores
        )
