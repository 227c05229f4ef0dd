"""Nature's moves, drawn once from a room's seed so that every group meets the same ones."""

import random
from dataclasses import dataclass

from server_sim.play.rules import MAX_ROUNDS, Rules


@dataclass(frozen=True)
class Draw:
    need: bool
    urgency: int
    worker_memory_factor: float
    other_needs: tuple[bool, ...] = ()

    @property
    def needs(self) -> tuple[bool, ...]:
        return (self.need, *self.other_needs)


def practice_draw(rules: Rules) -> Draw:
    """Everyone has a job to try things on."""
    return Draw(True, 1, rules.regimes[0].worker_memory_factor, (True,) * (rules.light_count - 1))


def draw_length(rules: Rules, seed: int, redraws: int = 0) -> int:
    """`redraws` is how often the teacher has asked for another length."""
    if not rules.continue_chance:
        return rules.rounds
    key = f"length {seed} {redraws}" if redraws else f"length {seed}"
    probability, rounds = random.Random(key).random, rules.rounds
    while rounds < MAX_ROUNDS and probability() < rules.continue_chance:
        rounds += 1
    return rounds


def draw_game(rules: Rules, seed: int, rounds: int | None = None) -> tuple[Draw, ...]:
    """One draw per round. The game opens in the first regime, and its length changes no draw."""
    # Python promises the same sequence in every version for `random()` alone.
    probability, for_others = random.Random(seed).random, random.Random(f"needs {seed}").random
    regime = 0
    draws = []
    for _round in range(rounds or draw_length(rules, seed)):
        current = rules.regimes[regime]
        draws.append(
            Draw(
                need=probability() < current.need_chance,
                urgency=rules.urgency if probability() < rules.urgent_chance else 1,
                worker_memory_factor=current.worker_memory_factor,
                other_needs=tuple(
                    for_others() < current.need_chance for _b in rules.light_seats[1:]
                ),
            )
        )
        shifts, step = (
            probability() < rules.shift_chance,
            1 + int(probability() * (len(rules.regimes) - 1)),
        )
        if shifts:
            regime = (regime + step) % len(rules.regimes)
    return tuple(draws)


def is_eventful(rules: Rules, seed: int) -> bool:
    """Whether B has a job in the first three rounds, and two in six, however long the game is."""
    needs = [draw.need for draw in draw_game(rules, seed, 6)]
    return any(needs[:3]) and sum(needs) >= 2
