"""Nature's moves, drawn once from a room's seed so that every group meets the same ones."""

import random
from dataclasses import dataclass

from server_sim.play.rules import Rules


@dataclass(frozen=True)
class Draw:
    need: bool
    urgency: int
    worker_memory_factor: float


def draw_game(rules: Rules, seed: int) -> tuple[Draw, ...]:
    """One draw per round. The game opens in the first regime."""
    # Python promises the same sequence in every version for `random()` alone.
    chance = random.Random(seed).random
    regime = 0
    draws = []
    for _round in range(rules.rounds):
        current = rules.regimes[regime]
        draws.append(
            Draw(
                need=chance() < current.need_chance,
                urgency=rules.urgency if chance() < rules.urgent_chance else 1,
                worker_memory_factor=current.worker_memory_factor,
            )
        )
        shifts, step = chance() < rules.shift_chance, 1 + int(chance() * (len(rules.regimes) - 1))
        if shifts:
            regime = (regime + step) % len(rules.regimes)
    return tuple(draws)
