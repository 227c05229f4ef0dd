from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Nice
from server_sim.policies.base import Policy
from server_sim.schema import Keyword
from server_sim.text import Phrase
from server_sim.text import phrase as _


class ForcedNice(Policy):
    """A floor on nice."""

    title = _("Forced nice")

    kind: Annotated[Literal["forced_nice"], Keyword] = "forced_nice"
    nice: Nice = 19

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        floors = limits.lowest_nice_by_actor
        for actor in actors:
            floors[actor.name] = max(self.nice, floors.get(actor.name, self.nice))

    def describe(self) -> Phrase:
        return _(
            "Workers of %(who)s run at nice %(nice)s or above, so they give way to others.",
            who=self.who,
            nice=self.nice,
        )
