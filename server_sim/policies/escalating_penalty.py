import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from server_sim import quantities
from server_sim.engine.arrays import Floats, Indices, least
from server_sim.engine.limits import Demand, Limits, Penalty
from server_sim.engine.spec import Actor, Cores, Span
from server_sim.errors import InputError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import Policy
from server_sim.schema import About, Keyword, Number


def _split(tiers: object) -> object:
    """A comma with no space after it is a decimal comma."""
    return re.split(r",?\s+|;\s*", tiers.strip()) if isinstance(tiers, str) else tiers


def _falling(tiers: tuple[float, ...]) -> tuple[float, ...]:
    if any(first <= second for first, second in pairwise(tiers)):
        raise InputError.because(_("each must be lower than the one before"))
    return tiers


class EscalatingPenalty(Policy):
    """A cap on cores that drops in steps while a user keeps running too many workers.

    Attributes:
        cores: The normal limit. Running more workers than this is overuse.
        tiers: The cap at each step, as a fraction of that limit.
        patience: The ticks of overuse before each step.
        lifted_after: The ticks within the limit after which the penalty ends.
    """

    title = _("Escalating penalty")
    summary = _(
        "A core cap that drops in steps while a user keeps asking for more, as in Arbiter2."
    )
    example = {"cores": 24}
    is_exclusive = True

    kind: Annotated[Literal["escalating_penalty"], Keyword] = "escalating_penalty"
    cores: Annotated[Cores, About(_("Normal limit"), _("More workers than this is overuse."))]
    tiers: Annotated[
        tuple[Annotated[Number, Field(ge=0.001, lt=1)], ...],
        Field(min_length=1, max_length=10),
        BeforeValidator(_split),
        AfterValidator(_falling),
        About(_("Steps"), _("Fractions of the limit, with spaces between.")),
    ] = (0.8, 0.5)
    patience: Annotated[Span, About(_("Patience"), _("The ticks of overuse before each step."))] = (
        20
    )
    lifted_after: Annotated[
        Span, About(_("Lifted after"), _("The ticks within the limit that end it."))
    ] = 30

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        limits.watches.append(_Tiers(self, limits, actors))

    def is_a_penalty_for_overuse(self) -> bool:
        return True

    def describe(self) -> Phrase:
        return _(
            "A cap holds %(who)s to %(cores)s. Extra workers lower it every %(patience)s ticks, "
            "down to %(least)s.",
            who=self.who,
            cores=quantities.cores(self.cores),
            patience=self.patience,
            least=round(self.cores * self.tiers[-1], 2),
        )


class _Tiers:
    """Keeps each user's tier as of its last change of ways, from which the present one follows."""

    def __init__(self, policy: EscalatingPenalty, limits: Limits, actors: Sequence[Actor]) -> None:
        self._policy = policy
        self._names = list(limits.user_numbers)
        self._covered = limits.flag_users(actors)
        self._cap_at_tier = policy.cores * np.array([1.0, *policy.tiers])
        self._tier_then = np.zeros(len(self._names), np.intp)
        self._since = np.zeros(len(self._names))
        self._is_over = np.zeros(len(self._names), np.bool_)
        for earlier in limits.earlier_penalties:
            user = limits.user_numbers[earlier.user]
            is_ours = earlier.user == policy.applies_to or policy.applies_to is None
            if earlier.kind == policy.kind and (self._covered[user] or is_ours):
                self._tier_then[user] = min(earlier.tier, len(policy.tiers))
                self._since[user], self._is_over[user] = -earlier.for_ticks, earlier.is_over
        self._overusing: Indices = self._is_over.nonzero()[0]
        self._most_workers = np.where(self._covered, policy.cores + 1e-9, math.inf)
        # Few users change at an event, so each one's cap is kept until it is due to change.
        self._cap = np.zeros(len(self._names))
        self._due_at = np.full(len(self._names), -math.inf)

    def caps(self, now: float, demand: Demand) -> tuple[Floats, float]:
        overusing = demand.user[demand.workers_of_user > self._most_workers[demand.user]]
        starting = overusing[~self._is_over[overusing]]
        self._is_over[self._overusing] = False
        self._is_over[overusing] = True
        stopping = self._overusing[~self._is_over[self._overusing]]
        self._overusing = overusing
        for users, was_over in ((starting, False), (stopping, True)):
            if len(users):
                self._is_over[users] = was_over
                self._tier_then[users] = self._tiers(users, now)[0]
                self._is_over[users], self._since[users] = not was_over, now
                self._due_at[users] = now

        if (until := least(due_at := self._due_at[demand.user])) <= now:
            due = demand.user[due_at <= now]
            tier, self._due_at[due] = self._tiers(due, now)
            self._cap[due] = np.where(self._covered[due], self._cap_at_tier[tier], math.inf)
            until = least(self._due_at[demand.user])
        return self._cap[demand.user], until

    def penalties(self, now: float) -> Iterable[Penalty]:
        tiers = self._tiers(np.arange(len(self._names)), now)[0]
        for user in (self._is_over | (tiers > 0)).nonzero()[0].tolist():
            tier, is_over, ticks = (
                int(tiers[user]),
                bool(self._is_over[user]),
                now - self._since[user],
            )
            yield Penalty(
                self._policy.kind,
                self._names[user],
                float(self._cap_at_tier[tier]),
                tier,
                is_over,
                float(ticks % self._policy.patience if is_over else ticks),
            )

    def _tiers(self, users: Indices, now: float) -> tuple[Indices, Floats]:
        """Each user's tier, and when it next changes."""
        policy = self._policy
        since, then, is_over = self._since[users], self._tier_then[users], self._is_over[users]
        # Times are compared exactly as they are handed out, so rounding cannot stall a run.
        steps = np.zeros(len(users), np.intp)
        for step in range(1, len(policy.tiers) + 1):
            steps += now >= since + step * policy.patience
        lifted_at = since + policy.lifted_after
        tier = np.where(
            is_over, np.minimum(then + steps, len(policy.tiers)), then * (now < lifted_at)
        )
        drops_at = np.where(
            tier < len(policy.tiers), since + (steps + 1) * policy.patience, math.inf
        )
        return tier, np.where(is_over, drops_at, np.where(tier > 0, lifted_at, math.inf))
