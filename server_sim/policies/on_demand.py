from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim import quantities
from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Capacity, Cores, Price, Server, WhenMemoryIsFull
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import Policy, Right
from server_sim.schema import About, Keyword


class OnDemand(Policy):
    """Gives each covered user an extra server, on which their jobs with `on_demand` run.

    Attributes:
        cores: The extra server's cores.
        memory_gb: Its memory, or None for no limit.
        price_per_use: What the administrator pays for each job that uses it.
    """

    title = _("On-demand server")
    summary = _("Lets a user open an extra server unaided. The administrator pays for each use.")
    example = {"applies_to": "B", "cores": 16, "price_per_use": 2}
    right = "on_demand"
    is_exclusive = True

    kind: Annotated[Literal["on_demand"], Keyword] = "on_demand"
    cores: Annotated[Cores, About(_("Its cores"))]
    memory_gb: Annotated[Capacity | None, About(_("Its memory (GB)"), _("Empty: no limit."))] = None
    price_per_use: Annotated[Price, About(_("Price per use"))] = 0.0

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        if not any(actor.on_demand for actor in actors):
            return
        when_full = WhenMemoryIsFull.REFUSE if self.memory_gb else WhenMemoryIsFull.WARN
        extra = Server(cores=self.cores, memory_gb=self.memory_gb, when_memory_is_full=when_full)
        limits.extra_server_by_actor.update({a.name: extra for a in actors if a.on_demand})

    def price_of_arrival(self, actor: Actor) -> float:
        return self.price_per_use * actor.on_demand

    def is_a_restriction(self) -> bool:
        return False

    def count_on_demand_cores(self) -> int:
        return self.cores

    def price_of_one_use(self) -> float:
        return self.price_per_use

    def gives_right(self, right: Right) -> bool:
        return right == self.right

    def describe(self) -> Phrase:
        return _(
            "A second server with %(cores)s is open to %(who)s.",
            who=self.who,
            cores=quantities.cores(self.cores),
        )
