from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim import quantities
from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Cores, Server
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import Policy
from server_sim.policies.core_cap import CoreCap
from server_sim.policies.process_cap import ProcessCap
from server_sim.schema import About, Keyword, Name


class Reservation(Policy):
    """Holds cores for one role or user. They idle when that user does not need them.

    Attributes:
        cores: The cores to hold.
    """

    title = _("Reservation")
    summary = _("Holds cores for a role or a user. They idle when not needed.")
    example = {"applies_to": "B", "cores": 16}

    kind: Annotated[Literal["reservation"], Keyword] = "reservation"
    applies_to: Annotated[Name, About(_("Held for"), _("A role or a user."))] = "B"
    cores: Annotated[Cores, About(_("Cores held"))]

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        limits.reserve(actors, self.cores)

    def caution(self, others: Sequence[Policy], server: Server | None) -> Phrase | None:
        caps = [
            other.cores if isinstance(other, CoreCap) else other.workers
            for other in others
            if isinstance(other, CoreCap | ProcessCap) and self.overlaps(other)
        ]
        if caps and min(caps) < self.cores:
            return _("A cap lets one user use only %(cap)s of these cores.", cap=min(caps))
        return None

    def count_reserved_cores(self) -> int:
        return self.cores

    def scaled_for_groups(self, groups: int) -> Policy:
        return self.model_copy(update={"cores": self.cores * groups})

    def describe(self) -> Phrase:
        return _(
            "The server keeps %(cores)s for %(who)s, used or not.",
            who=self.who,
            cores=quantities.cores(self.cores),
        )
