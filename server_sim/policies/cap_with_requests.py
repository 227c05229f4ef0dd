import math
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

import numpy as np

from server_sim import quantities
from server_sim.engine.arrays import Floats, least
from server_sim.engine.limits import Demand, Limits, Penalty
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
        asking = [actor for actor in actors if actor.asks_for_more and self.granted]
        limits.watches.append(_Lifting(self.cores, limits, actors, asking))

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


class _Lifting:
    def __init__(
        self, cores: int, limits: Limits, covered: Sequence[Actor], asking: Sequence[Actor]
    ) -> None:
        self._period = limits.period
        self._caps = np.where(limits.flag_users(covered), cores, math.inf)
        self._requests = deque(sorted((a.start, limits.user_numbers[a.owner]) for a in asking))
        self._lifted_until = np.zeros(len(self._caps))

    def caps(self, now: float, demand: Demand) -> tuple[Floats, float]:
        while self._requests and self._requests[0][0] <= now:
            start, user = self._requests.popleft()
            self._lifted_until[user] = (start // self._period + 1) * self._period
        ends = self._lifted_until[demand.user]
        lifted = ends > now
        caps = np.where(lifted, math.inf, self._caps[demand.user])
        return caps, least(ends[lifted])

    def penalties(self, now: float) -> Iterable[Penalty]:
        return ()
