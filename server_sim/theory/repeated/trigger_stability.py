"""Everything about one trigger strategy, for one or two players with a δ each."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from server_sim.i18n import phrase as _
from server_sim.schema import About, FirstVersion, Schema
from server_sim.schema.exact_numbers import Discount, Exact, Figure, Probability, Ratio
from server_sim.theory.repeated.triggers import Rounds, Trigger, punishing_cost

MAP_DISCOUNTS = tuple(Fraction(step, 50) for step in range(50))
MAP_ROUNDS = (*range(1, 11), None)


class TriggerPlayer(Trigger):
    discount: Annotated[
        Discount, About(_("Patience (δ)"), _("What the next round counts, from 0 up to 1."))
    ] = Fraction(9, 10)


class TriggerProblem(Schema):
    """A trigger strategy to test with `stability`.

    Attributes:
        parties: One or two players, each with `cooperate`, `deviate`, `punish` and `discount`.
        rounds: The rounds of punishment (T), or None for ever.
        loss: What the punisher gives up in a round of punishment in which it has a job.
        need_chance: The probability that it has one.
        gain: What starting the punishment brings it at once.
    """

    version: FirstVersion = 1
    parties: Annotated[tuple[TriggerPlayer, ...], Field(min_length=1, max_length=2)]
    rounds: Annotated[
        Rounds | None, About(_("Rounds of punishment (T)"), _("Empty: for ever."))
    ] = None
    loss: Annotated[
        Exact | None, About(_("B’s loss"), _("In a round of punishment in which B has a job."))
    ] = None
    need_chance: Annotated[
        Probability, About(_("B’s need"), _("The chance that B has a job in a round."))
    ] = Fraction(1)
    gain: Annotated[Exact, About(_("B’s gain"), _("What blocking brings B at once."))] = Fraction()


@dataclass(frozen=True)
class PlayerStability:
    """`stable_at` is the δ×T map: a row for each of `MAP_ROUNDS`, and in it each δ."""

    cooperate: Ratio
    deviate: Ratio
    punish: Ratio
    discount: Ratio
    is_stable: bool
    temptation: float
    min_discount: Figure | None
    min_discount_for_ever: Figure | None
    min_rounds: int | None
    stable_at: list[list[bool]]


class Stability(BaseModel):
    """Whether a trigger strategy upholds cooperation, and what it costs the punisher.

    Attributes:
        rounds: The rounds of punishment (T), or None for ever.
        verdicts: For each player, whether cooperating is stable, and the least δ and T for it.
        loss: What the punisher gives up in a round in which it has a job.
        need_chance: The probability that it has one.
        gain: What starting the punishment brings it.
        expected_loss: Its discounted loss over the whole punishment.
        net_incentive: Its gain less that loss.
        map_discounts: The values of δ in each verdict's map.
        map_rounds: The values of T in it.
    """

    version: Literal[1] = 1
    rounds: int | None
    verdicts: Annotated[list[PlayerStability], Field(min_length=1, max_length=2)]
    loss: Ratio | None
    need_chance: Ratio
    gain: Ratio
    expected_loss: float | None
    net_incentive: float | None
    map_discounts: Sequence[float] = tuple(map(float, MAP_DISCOUNTS))
    map_rounds: Sequence[int | None] = MAP_ROUNDS


def stability(standoff: TriggerProblem | dict[str, Any]) -> Stability:
    """Tests whether the threat of punishment makes cooperating pay.

    Args:
        standoff: A `TriggerProblem`, or its dict. Its last party is the punisher.

    Returns:
        A verdict for each party, and what punishing costs.
    """
    standoff = TriggerProblem.given(standoff)
    rounds, cost = standoff.rounds, None
    if standoff.loss is not None:
        discount = standoff.parties[-1].discount
        cost = punishing_cost(standoff.loss, standoff.need_chance, discount, rounds)
    return Stability(
        rounds=rounds,
        verdicts=[_verdict(party, rounds) for party in standoff.parties],
        loss=standoff.loss,
        need_chance=standoff.need_chance,
        gain=standoff.gain,
        expected_loss=None if cost is None else float(cost),
        net_incentive=None if cost is None else float(standoff.gain - cost),
    )


def _verdict(party: TriggerPlayer, rounds: int | None) -> PlayerStability:
    return PlayerStability(
        **dict(party),
        is_stable=party.is_stable(party.discount, rounds),
        temptation=float(party.temptation(party.discount, rounds)),
        min_discount=party.min_discount(rounds),
        min_discount_for_ever=party.min_discount(),
        min_rounds=party.min_rounds(party.discount),
        stable_at=[[party.is_stable(d, each) for d in MAP_DISCOUNTS] for each in MAP_ROUNDS],
    )
