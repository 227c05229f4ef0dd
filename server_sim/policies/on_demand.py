from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Capacity, Cores, Price, Server, WhenMemoryIsFull
from server_sim.policies.base import Policy
from server_sim.schema import Keyword
from server_sim.text import Phrase
from server_sim.text import phrase as _


class OnDemand(Policy):
    """An actor with `on_demand` set runs on an extra server, one for each user."""

    title = _("On-demand server")

    kind: Annotated[Literal["on_demand"], Keyword] = "on_demand"
    cores: Cores
    memory_gb: Capacity | None = None
    price_per_use: Price = 0.0

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        when_full = WhenMemoryIsFull.REFUSE if self.memory_gb else WhenMemoryIsFull.WARN
        extra = Server(cores=self.cores, memory_gb=self.memory_gb, when_memory_is_full=when_full)
        limits.extra_server_by_actor.update({a.name: extra for a in actors if a.on_demand})

    def cost(self, periods: float, actors: Sequence[Actor]) -> float:
        uses = sum(actor.on_demand for actor in actors)
        return super().cost(periods, actors) + self.price_per_use * uses

    def describe(self) -> Phrase:
        return _(
            "An extra server with %(cores)s cores is open to %(who)s. The administrator pays.",
            who=self.who,
            cores=self.cores,
        )
