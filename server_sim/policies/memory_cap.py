from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Capacity, Server
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import Policy
from server_sim.schema import About, Keyword


class MemoryCap(Policy):
    """A cap on one user's memory. A job runs fewer workers to fit, and waits if none fits.

    Attributes:
        memory_gb: The most memory for each user, with their jobs' results.
    """

    title = _("Memory cap")
    summary = _("Limits a user’s memory, results included, by running fewer workers.")
    example = {"memory_gb": 32}

    kind: Annotated[Literal["memory_cap"], Keyword] = "memory_cap"
    memory_gb: Annotated[Capacity, About(_("Most memory (GB)"), _("For each user."))]

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        limits.cap_memory(actors, self.memory_gb)

    def caution(self, others: Sequence[Policy], server: Server | None) -> Phrase | None:
        if server and server.memory_gb and self.memory_gb >= server.memory_gb:
            return _("One user can still fill all %(size)s GB.", size=server.memory_gb)
        return None

    def describe(self) -> Phrase:
        return _(
            "A cap holds %(who)s to %(size)s GB of memory.",
            who=self.who,
            size=self.memory_gb,
        )
