import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

import numpy as np

from server_sim import quantities
from server_sim.engine.arrays import Floats
from server_sim.engine.limits import Demand, Limits, Penalty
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
        limits.watches.append(_Overloads(self, limits, actors))

    def is_a_penalty_for_overuse(self) -> bool:
        return True

    def describe(self) -> Phrase:
        return _(
            "Taking more than an equal share holds %(who)s to %(cores)s next round.",
            who=self.who,
            cores=quantities.cores(self.cores),
        )


class _Overloads:
    def __init__(self, policy: OverloadPenalty, limits: Limits, actors: Sequence[Actor]) -> None:
        self._policy = policy
        self._limits = limits
        self._covered = limits.flag_users(actors)
        self._caps = np.full(len(self._covered), math.inf)
        self._period = 0
        self._capped: set[int] = set()
        self._offended_this_period: set[int] = set()
        self._offending: set[int] = set()
        earlier = (p.user for p in limits.earlier_penalties if p.kind == policy.kind)
        self._cap({user for user in limits.number_users(earlier).tolist() if self._covered[user]})

    def caps(self, now: float, demand: Demand) -> tuple[Floats, float]:
        self._turn_period(now)
        self._offending = set()
        if demand.total_workers > (cores := self._limits.server.cores * (1 + 1e-9)):
            greedy = demand.workers_of_user > cores / demand.users_present
            self._offending = set(demand.user[greedy & self._covered[demand.user]].tolist())
        self._offended_this_period |= self._offending
        # While each period would repeat the last, its end is no event.
        repeats = self._capped == self._offended_this_period == self._offending
        until = math.inf if repeats else (self._period + 1) * self._limits.period
        return self._caps[demand.user], until

    def penalties(self, now: float) -> Iterable[Penalty]:
        self._turn_period(now)
        names = list(self._limits.user_numbers)
        return [Penalty(self._policy.kind, names[n], self._policy.cores) for n in self._capped]

    def _turn_period(self, now: float) -> None:
        period, into_it = divmod(now, self._limits.period)
        if period > self._period:
            self._cap(self._offended_this_period if period == self._period + 1 else self._offending)
            self._offended_this_period = set(self._offending) if into_it else set()
            self._period = int(period)

    def _cap(self, users: set[int]) -> None:
        self._caps[list(self._capped)] = math.inf
        self._caps[list(users)] = self._policy.cores
        self._capped = set(users)
