from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim import quantities
from server_sim.engine.limits import Limits
from server_sim.engine.records import OVERLOAD, ChangingCap
from server_sim.engine.spec import Actor, Cores
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import Policy
from server_sim.schema import About, Keyword


class OverloadPenalty(Policy):
    """Caps, for the next period, whoever took more than an equal share of an overloaded server.

    A server is overloaded when it has more workers than cores. The equal share is among the users
    who are then running.

    Attributes:
        cores: The most cores for a user who is penalised.
    """

    title = _("Overload penalty")
    summary = _(
        "Caps, for the next period, whoever took more than an equal share of a full server."
    )
    example = {"cores": 4}
    is_exclusive = True

    kind: Annotated[Literal["overload_penalty"], Keyword] = "overload_penalty"
    cores: Annotated[Cores, About(_("Cores while penalised"))]

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        penalised = {each.user for each in limits.earlier_penalties if each.kind == self.kind}
        for user in dict.fromkeys(actor.owner for actor in actors):
            cap = ChangingCap(OVERLOAD, limits.user_numbers[user], float(self.cores))
            cap.tier, cap.is_active = int(user in penalised), user in penalised
            limits.watches.append((self.kind, cap))

    def is_a_penalty_for_overuse(self) -> bool:
        return True

    def describe(self) -> Phrase:
        return _(
            "Taking more than an equal share holds %(who)s to %(cores)s next round.",
            who=self.who,
            cores=quantities.cores(self.cores),
        )
