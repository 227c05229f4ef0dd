"""Does the threat of some rounds of punishment make cooperation pay?"""

import math
from bisect import bisect
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from server_sim.i18n import phrase as _
from server_sim.schema import About, Schema, WholeNumber
from server_sim.schema.numbers import Exact

MAX_ROUNDS = 1000

Rounds = Annotated[WholeNumber, Field(ge=1, le=MAX_ROUNDS)]


def future_weight(discount: Fraction, rounds: int | None) -> Fraction:
    """δ + δ² + … for so many rounds, or for ever."""
    return discount * (1 - (0 if rounds is None else discount**rounds)) / (1 - discount)


def punishing_cost(
    loss: Fraction, need_chance: Fraction, discount: Fraction, rounds: int | None
) -> Fraction:
    """To a punisher who gives up `loss` when it needs the server, and else nothing."""
    return need_chance * loss * future_weight(discount, rounds)


class Trigger(Schema):
    """One player's payoffs. Cooperating is stable if (C − P)(δ + … + δ^T) ≥ D − C.

    Throughout, `rounds` of None means punishment for ever, and indifference counts as stable.
    """

    cooperate: Annotated[Exact, About(_("Cooperating pays"), _("C, in every round."))]
    deviate: Annotated[
        Exact, About(_("Deviating pays"), _("D, once. It is 0 if the punishment comes at once."))
    ]
    punish: Annotated[Exact, About(_("Being punished pays"), _("P, in each round of it."))]

    def is_stable(self, discount: Fraction, rounds: int | None = None) -> bool:
        return self.temptation(discount, rounds) <= 0

    def temptation(self, discount: Fraction, rounds: int | None = None) -> Fraction:
        """What deviating once brings, less what cooperating does, over all the future."""
        lost = (self.cooperate - self.punish) * future_weight(discount, rounds)
        return self.deviate - self.cooperate - lost

    def min_discount(self, rounds: int | None = None) -> Fraction | float | None:
        """None if no δ below 1 is enough. A float only where it is a polynomial's root."""
        gain, loss = self.deviate - self.cooperate, self.cooperate - self.punish
        if gain <= 0:
            return Fraction()
        if loss <= 0 or (rounds is not None and gain >= rounds * loss):
            return None
        if rounds is None or rounds == 1:
            return gain / (loss if rounds else gain + loss)
        low, high, needed = 0.0, 1.0, float(gain / loss)
        while low < (middle := (low + high) / 2) < high:
            is_enough = math.fsum(middle**t for t in range(1, rounds + 1)) >= needed
            low, high = (low, middle) if is_enough else (middle, high)
        return min(high, math.nextafter(1, 0))

    def min_rounds(self, discount: Fraction) -> int | None:
        """0 if there is no temptation, and None if not even 1,000 rounds deter."""
        if self.is_stable(discount, 0):
            return 0
        if not self.is_stable(discount, MAX_ROUNDS):
            return None
        return bisect(range(MAX_ROUNDS), False, key=lambda n: self.is_stable(discount, n))
