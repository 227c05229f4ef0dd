"""The demand game: cores are split in proportion to what is asked for, once too much is."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from server_sim.schema import Schema, WholeNumber
from server_sim.schema.exact_numbers import Probability, Ratio
from server_sim.theory.normal_form.game import Game

STEPS_SHOWN = 16


@dataclass(frozen=True)
class Step:
    """After `player` has changed its demand."""

    player: int
    demands: tuple[int, ...]
    payoffs: tuple[Ratio, ...]


class DemandGame(Schema):
    """`charge` is paid for each worker that is asked for."""

    cores: Annotated[WholeNumber, Field(ge=1, le=64)] = 4
    charge: Probability = Fraction()

    def payoff(self, own: int, other: int) -> Fraction:
        return own * min(Fraction(1), Fraction(self.cores, own + other)) - self.charge * own

    def game(self, menu: tuple[int, ...]) -> Game:
        labels = tuple(map(str, menu))
        cells = tuple((self.payoff(a, b), self.payoff(b, a)) for a in menu for b in menu)
        return Game(moves=(labels, labels), payoffs=cells)

    def path(self) -> list[Step]:
        """Replies in turn with no upper limit, from when both ask for every core.

        It ends early at an equilibrium. With no charge there is no best reply, as more is always
        better, so each asks for one more than the other.
        """
        demands = [self.cores, self.cores]
        steps: list[Step] = []
        while len(steps) < STEPS_SHOWN:
            player = len(steps) % 2
            reply = self._reply(demands[player], demands[1 - player])
            if reply == demands[player]:
                break
            demands[player] = reply
            payoffs = self.payoff(*demands), self.payoff(*reversed(demands))
            steps.append(Step(player, tuple(demands), payoffs))
        return steps

    def _reply(self, own: int, other: int) -> int:
        if not self.charge:
            return other + 1
        # The payoff is concave, so the best demand is the first after which it stops rising.
        low, high = 1, int(self.cores / self.charge) + 1
        while low < high:
            middle = (low + high) // 2
            is_rising = self.payoff(middle + 1, other) > self.payoff(middle, other)
            low, high = (middle + 1, high) if is_rising else (low, middle)
        return max(own, low, key=lambda demand: self.payoff(demand, other))
