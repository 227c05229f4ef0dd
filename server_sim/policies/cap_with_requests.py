from collections.abc import Sequence
from typing import Annotated, Literal

from server_sim import quantities
from server_sim.engine.limits import Limits
from server_sim.engine.records import LIFTABLE_CAP, ChangingCap
from server_sim.engine.spec import Actor, Cores, Price, Server
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import Policy, Right
from server_sim.policies.core_cap import CoreCap
from server_sim.schema import About, Keyword


class CapWithRequests(Policy):
    """A cap on cores that is lifted for the rest of a period when a job has `asks_for_more`.

    Attributes:
        cores: The most cores for each user.
        granted: Whether requests are granted.
        fee: The points that asking costs a player.
    """

    title = _("Cap with requests")
    summary = _("A core cap that the administrator lifts for one period when a user asks.")
    example = {"applies_to": "A", "cores": 16}
    right = "asks_for_more"
    is_exclusive = True

    kind: Annotated[Literal["cap_with_requests"], Keyword] = "cap_with_requests"
    cores: Annotated[Cores, About(_("Most cores"), _("For each user."))]
    granted: Annotated[bool, About(_("Requests are granted"))] = True
    fee: Annotated[Price, About(_("Fee"), _("The points that asking costs a player."))] = 0.0

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        requests: dict[str, list[float]] = {actor.owner: [] for actor in actors}
        for actor in actors:
            if actor.asks_for_more and self.granted:
                requests[actor.owner].append(actor.start)
        for user, times in requests.items():
            place = limits.keep_values(sorted(times))
            cap = ChangingCap(LIFTABLE_CAP, limits.user_numbers[user], float(self.cores), *place)
            limits.watches.append((self.kind, cap))

    def caution(self, others: Sequence[Policy], server: Server | None) -> Phrase | None:
        for other in others:
            if isinstance(other, CoreCap) and self.overlaps(other) and other.cores <= self.cores:
                return _("A request cannot lift the core cap, so asking gains nothing.")
        return None

    def waits_for_an_answer(self) -> bool:
        return self.granted

    def price_of_asking(self) -> float:
        return self.fee

    def gives_right(self, right: Right) -> bool:
        return right == self.right

    def describe(self) -> Phrase:
        values = {
            "who": self.who,
            "cores": quantities.cores(self.cores),
            "fee": quantities.points(self.fee, 2),
        }
        if not self.granted:
            return _(
                "A cap holds %(who)s to %(cores)s, and requests for more are refused.", **values
            )
        return _("A cap holds %(who)s to %(cores)s. Asking for more costs %(fee)s.", **values)
