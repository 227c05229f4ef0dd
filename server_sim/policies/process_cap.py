from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim import quantities
from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Workers
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import Policy
from server_sim.schema import About, Keyword


class ProcessCap(Policy):
    """A cap on the workers that one user runs at a time, over all of that user's jobs.

    Attributes:
        workers: The most workers for each user.
    """

    title = _("Process cap")
    summary = _("Limits how many workers a user runs at once, and so their memory too.")
    example = {"workers": 16}

    kind: Annotated[Literal["process_cap"], Keyword] = "process_cap"
    workers: Annotated[Workers, About(_("Most workers"), _("For each user."))]

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        limits.cap_workers(actors, self.workers)

    def works_with_a_payoff_matrix(self) -> bool:
        return True

    def workers_after_cap(self, asked: int) -> int:
        return min(asked, self.workers)

    def describe(self) -> Phrase:
        return _(
            "A cap holds %(who)s to %(workers)s.",
            who=self.who,
            workers=quantities.workers(self.workers),
        )
