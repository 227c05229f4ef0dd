"""How long the engine takes: `python -m benchmarks.engine`."""

import random
import timeit
from statistics import median

from server_sim import Scenario, simulate
from server_sim.play.choices import Choice, Role
from server_sim.play.draws import Draw
from server_sim.play.rounds import RoundState
from server_sim.play.scoring import score_round
from tests.support.rules import reference_rules
from tests.support.scenarios import job


def median_seconds(work, repeats):
    return median(timeit.repeat(work, number=1, repeat=repeats))


def main():
    rules = reference_rules()
    moves = {Role.A: Choice(workers=96), Role.B: Choice(workers=16)}
    state = RoundState(1, Draw(True, 1, 1), moves=moves)
    print(f"one round: {1000 * median_seconds(lambda: score_round(rules, state), 1000):.2f} ms")

    chance = random.Random(0)
    jobs = [
        job(f"J{n}", chance.uniform(10, 100), chance.randint(1, 32), start=chance.uniform(0, 10**4))
        for n in range(10_000)
    ]
    scenario = Scenario.parse({"server": {"cores": 64}, "actors": jobs})
    print(f"10,000 jobs at 86% load: {median_seconds(lambda: simulate(scenario), 5):.2f} s")


if __name__ == "__main__":
    main()
