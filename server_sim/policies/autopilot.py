from typing import Annotated, Literal

from server_sim.engine.spec import Fraction, Price
from server_sim.i18n import Phrase, percent
from server_sim.i18n import phrase as _
from server_sim.policies.base import Policy
from server_sim.schema import About, Keyword


class Autopilot(Policy):
    """Buys on-demand cores for jobs that would be late. It works only in a live game.

    Attributes:
        target: The share of the started jobs that may miss their deadline.
        price_per_core: What a core costs for each period.
    """

    title = _("Autopilot")
    summary = _("Buys on-demand cores for jobs that would be late, and no more than it must.")
    example = {"target": 0.1, "price_per_core": 0.7}
    is_exclusive = True
    needs_real_time = True

    kind: Annotated[Literal["autopilot"], Keyword] = "autopilot"
    target: Annotated[
        Fraction, About(_("Deadlines that may be missed"), _("As a share of the jobs started."))
    ] = 0.1
    price_per_core: Annotated[Price, About(_("Price per core"), _("For each period."))] = 1.0

    def buys_cores_by_itself(self) -> bool:
        return True

    def describe(self) -> Phrase:
        return _(
            "The autopilot buys cores for late jobs, except about the costliest %(share)s.",
            share=percent(self.target),
        )
