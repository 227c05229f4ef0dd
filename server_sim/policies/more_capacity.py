from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from server_sim import quantities
from server_sim.engine.spec import Price, Server
from server_sim.i18n import Numeral, Phrase, listed
from server_sim.i18n import phrase as _
from server_sim.policies.base import ForEveryone, Policy
from server_sim.schema import About, Keyword, Number, WholeNumber


class MoreCapacity(Policy):
    """Buys cores and memory. Negative amounts shrink the server, and earn their price.

    Attributes:
        cores: The cores to add.
        memory_gb: The memory to add.
        price_per_core: What a core costs for each period.
        price_per_gb: What a GB costs for each period.
    """

    title = _("More capacity")
    summary = _("Buys cores and memory separately, or sells them.")
    example = {"cores": 32, "price_per_core": 1}

    kind: Annotated[Literal["more_capacity"], Keyword] = "more_capacity"
    applies_to: ForEveryone = None
    cores: Annotated[
        WholeNumber,
        Field(ge=-1_000_000, le=1_000_000),
        About(_("Extra cores"), _("A negative number sells some.")),
    ] = 0
    memory_gb: Annotated[Number, Field(ge=-1e9, le=1e9), About(_("Extra memory (GB)"))] = 0.0
    price_per_core: Annotated[Price, About(_("Price per core"), _("For each period."))] = 0.0
    price_per_gb: Annotated[Price, About(_("Price per GB"), _("For each period."))] = 0.0

    def reshape(self, server: Server) -> Server:
        return server.resized(self.cores, self.memory_gb)

    @property
    def price_per_period(self) -> float:
        return self.price + self.cores * self.price_per_core + self.memory_gb * self.price_per_gb

    def caution(self, others: Sequence[Policy], server: Server | None) -> Phrase | None:
        if self.memory_gb and server and server.memory_gb is None:
            return _("The server’s memory has no limit, so changing it does nothing.")
        return None

    def is_a_restriction(self) -> bool:
        return False

    def is_a_purchase_of(self, resource: Literal["cores", "memory_gb"]) -> bool:
        return (self.cores if resource == "cores" else self.memory_gb) >= 0

    def scaled_for_groups(self, groups: int) -> Policy:
        more = {"cores": self.cores * groups, "memory_gb": self.memory_gb * groups}
        return self.model_copy(update=more)

    def describe(self) -> Phrase:
        values = {"cores": Numeral(f"{self.cores:+}"), "size": Numeral(f"{self.memory_gb:+g}")}
        if self.cores >= 0 and self.memory_gb >= 0:
            extra = [
                *[quantities.cores(self.cores)] * bool(self.cores or not self.memory_gb),
                *[_("%(size)s GB of memory", size=self.memory_gb)] * bool(self.memory_gb),
            ]
            return _("The server grows by %(extra)s.", extra=listed(extra))
        if not self.memory_gb:
            return _("The server changes by %(cores)s cores.", **values)
        if not self.cores:
            return _("The server changes by %(size)s GB.", **values)
        return _("The server changes by %(cores)s cores and %(size)s GB.", **values)
