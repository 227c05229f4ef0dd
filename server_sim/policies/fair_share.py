from typing import Annotated, Literal

from server_sim.engine.spec import Scheduler, Server
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import ForEveryone, Policy
from server_sim.schema import Keyword


class FairShare(Policy):
    """Divides the cores equally among users, by switching to the `per_user` scheduler."""

    title = _("Fair share")
    summary = _("Divides the cores equally among users, so extra workers win nothing.")

    kind: Annotated[Literal["fair_share"], Keyword] = "fair_share"
    applies_to: ForEveryone = None

    def reshape(self, server: Server) -> Server:
        return server.model_copy(update={"scheduler": Scheduler.PER_USER})

    def describe(self) -> Phrase:
        return _("Users share the cores equally, however many workers they start.")
