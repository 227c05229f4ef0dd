from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Nice, Scheduler, Server
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import Policy
from server_sim.policies.fair_share import FairShare
from server_sim.schema import About, Keyword


class ForcedNice(Policy):
    """Makes the covered users' workers give way when cores are short.

    Attributes:
        nice: The lowest nice value that their jobs run at. 19 gives way the most.
    """

    title = _("Forced nice")
    summary = _("Makes workers give way when cores are short. More workers get around it.")
    example = {"applies_to": "A"}

    kind: Annotated[Literal["forced_nice"], Keyword] = "forced_nice"
    nice: Annotated[Nice, About(_("Lowest nice"), _("19 gives way the most."))] = 19

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        limits.force_nice(actors, self.nice)

    def caution(self, others: Sequence[Policy], server: Server | None) -> Phrase | None:
        by_policy = any(isinstance(other, FairShare) for other in others)
        if by_policy or (server and server.scheduler == Scheduler.PER_USER):
            return _("When users share equally, nice does nothing between them.")
        if self.applies_to is None:
            return _("If everyone is equally nice, nobody gives way. Apply it to a role or a user.")
        return None

    def nice_after_floor(self, asked: int) -> int:
        return max(asked, self.nice)

    def describe(self) -> Phrase:
        return _(
            "The workers of %(who)s must give way (nice %(nice)s).",
            who=self.who,
            nice=self.nice,
        )
