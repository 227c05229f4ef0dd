"""Does the threat of some rounds of punishment make cooperation pay?"""

import math
from bisect import bisect
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from server_sim.i18n import phrase as _
from server_sim.schema import About, Schema, WholeNumber
from server_sim.schema.exact_numbers import Exact

MAX_ROUNDS = 1000

Rounds = Annotated[WholeNumber, Field(ge=1, le=MAX_ROUNDS)]


def future_weight(discount: Fraction, rounds: int | None) -> Fraction:
    """δ + δ² + … for so many rounds, or for ever."""
    return discount * (1 - (0 if rounds is None else discount**rounds)) / (1 - discount)


def punishing_cost(
    loss: Fraction, need_chance: Fraction, discount: Fraction, rounds: int | None
) -> Fraction:
    """Works out what carrying out a punishment costs the punisher.

    Args:
        loss: What it gives up in a round in which it has a job.
        need_chance: The probability that it has one.
        discount: What the next round counts (δ).
        rounds: The rounds of punishment, or None for ever.

    Returns:
        The expected loss, discounted.
    """
    return need_chance * loss * future_weight(discount, rounds)


class Trigger(Schema):
    """One player's payoffs under a trigger strategy.

    Cooperating is stable if (C − P)(δ + … + δ^T) ≥ D − C. In each method, `discount` is δ and
    `rounds` is T, where None means punishment for ever.

    Attributes:
        cooperate: C, the payoff of each round of cooperation.
        deviate: D, the payoff of the round in which the player deviates.
        punish: P, the payoff of each round of punishment.

    Example:
        >>> Trigger(cooperate=3, deviate=5, punish=1).min_discount()
        Fraction(1, 2)
    """

    cooperate: Annotated[Exact, About(_("Cooperating pays"), _("C, in every round."))]
    deviate: Annotated[
        Exact, About(_("Deviating pays"), _("D, once. It is 0 if the punishment comes at once."))
    ]
    punish: Annotated[Exact, About(_("Being punished pays"), _("P, in each round of it."))]

    def is_stable(self, discount: Fraction, rounds: int | None = None) -> bool:
        """Returns whether deviating gains nothing, with this `discount` and these `rounds`."""
        return self.temptation(discount, rounds) <= 0

    def temptation(self, discount: Fraction, rounds: int | None = None) -> Fraction:
        """Returns what deviating once gains in all, with this `discount` and these `rounds`."""
        lost = (self.cooperate - self.punish) * future_weight(discount, rounds)
        return self.deviate - self.cooperate - lost

    def min_discount(self, rounds: int | None = None) -> Fraction | float | None:
        """Returns the least δ at which these `rounds` deter, or None if no δ below 1 is enough.

        It is an exact fraction, or a float where it is the root of a polynomial.
        """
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
        """Returns the fewest rounds that deter at this `discount`, or None if 1,000 are too few."""
        if self.is_stable(discount, 0):
            return 0
        if not self.is_stable(discount, MAX_ROUNDS):
            return None
        return bisect(range(MAX_ROUNDS), False, key=lambda n: self.is_stable(discount, n))
