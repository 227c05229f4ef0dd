from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim import quantities
from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Cores, Server
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import Policy
from server_sim.schema import About, Keyword


class CoreCap(Policy):
    """A cap on the cores that one user gets, even when the rest idle.

    Attributes:
        cores: The most cores for each user.
    """

    title = _("Core cap")
    summary = _("Limits the cores that a user gets, even when the rest idle.")
    example = {"cores": 16}

    kind: Annotated[Literal["core_cap"], Keyword] = "core_cap"
    cores: Annotated[Cores, About(_("Most cores"), _("For each user."))]

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        limits.cap_cores(actors, self.cores)

    def caution(self, others: Sequence[Policy], server: Server | None) -> Phrase | None:
        if server and self.cores >= server.cores:
            return _(
                "The server has only %(cores)s cores, so this caps nobody.", cores=server.cores
            )
        return None

    def describe(self) -> Phrase:
        return _(
            "A cap holds %(who)s to %(cores)s.", who=self.who, cores=quantities.cores(self.cores)
        )
