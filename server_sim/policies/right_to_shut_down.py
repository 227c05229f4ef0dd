from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import Policy, Right
from server_sim.schema import About, Keyword


class RightToShutDown(Policy):
    """Lets a job with `shuts_down` stop the server for everyone.

    Attributes:
        when: "at_once" stops it for the rest of the period, and "next_period" for the next one.
    """

    title = _("Right to shut down")
    summary = _("Lets a user who is crowded out stop the server for everyone.")
    example = {"applies_to": "B"}
    right = "shuts_down"

    kind: Annotated[Literal["right_to_shut_down"], Keyword] = "right_to_shut_down"
    when: Annotated[
        Literal["at_once", "next_period"],
        Keyword,
        About(_("When"), choices={"at_once": _("At once"), "next_period": _("In the next period")}),
    ] = "at_once"

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        for actor in actors:
            if actor.shuts_down:
                period_ends = (actor.start // limits.period + 1) * limits.period
                if self.when == "at_once":
                    limits.outages.add((actor.start, period_ends))
                else:
                    limits.outages.add((period_ends, period_ends + limits.period))

    def is_a_restriction(self) -> bool:
        return False

    def works_with_a_payoff_matrix(self) -> bool:
        return True

    def when_it_shuts_down(self) -> Literal["at_once", "next_period"]:
        return self.when

    def gives_right(self, right: Right) -> bool:
        return right == self.right

    def describe(self) -> Phrase:
        who = self.applies_to or _("Any user")
        if self.when == "at_once":
            return _("%(who)s can stop the server for everyone, at once.", who=who)
        return _("%(who)s can stop the server for everyone in the next round.", who=who)
