import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from server_sim import quantities
from server_sim.engine.limits import Limits
from server_sim.engine.records import ESCALATION, ChangingCap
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
        earlier = {each.user: each for each in limits.earlier_penalties if each.kind == self.kind}
        # The penalty of a user who stays away for a round goes on towards being lifted.
        away = [user for user in earlier if self.applies_to in (None, user)]
        tiers = limits.keep_values((1.0, *self.tiers))
        for user in dict.fromkeys([*(actor.owner for actor in actors), *away]):
            cap = ChangingCap(ESCALATION, limits.user_numbers[user], float(self.cores), *tiers)
            cap.patience, cap.lifted_after = float(self.patience), float(self.lifted_after)
            if penalty := earlier.get(user):
                cap.tier, cap.is_over = min(penalty.tier, len(self.tiers)), penalty.is_over
                cap.since, cap.is_active = -penalty.for_ticks, True
            limits.watches.append((self.kind, cap))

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
