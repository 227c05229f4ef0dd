"""How long the engine takes, and how that grows: `python -m benchmarks.engine`."""

import random
import timeit
import tracemalloc
from statistics import median

from server_sim import Scenario, simulate
from server_sim.play.choices import Choice, Role
from server_sim.play.draws import Draw
from server_sim.play.rounds import RoundState
from server_sim.simulation import Simulation
from tests.support.rules import LEVERS, reference_rules, score_round
from tests.support.scenarios import job


def median_seconds(work, repeats):
    return median(timeit.repeat(work, number=1, repeat=repeats))


def round_milliseconds(levers):
    rules = reference_rules()
    moves = {Role.A: Choice(workers=96), Role.B: Choice(workers=16)}
    state = RoundState(1, Draw(True, 1, 1), frozenset(levers), moves=moves)
    return 1000 * median_seconds(lambda: score_round(rules, state), 1000)


def crowd(count, *, when_full="swap", longer=1, arriving_over=100):
    """Ten jobs to a user, under seven policies. All have arrived before the first is done."""
    rng = random.Random(0)
    jobs = [
        job(
            f"J{n}",
            rng.uniform(2000, 20_000) * longer,
            rng.randint(1, 32),
            nice=rng.choice([0, 5, 10]),
            start=rng.uniform(0, arriving_over) * longer,
            user=f"u{n % (count // 10)}",
            role="A" if n % 5 else "B",
            worker_memory_gb=rng.uniform(0.1, 1),
            product_memory_gb=rng.uniform(0, 2),
        )
        for n in range(count)
    ]
    policies = [
        {"kind": "forced_nice", "applies_to": "A", "nice": 5},
        {"kind": "process_cap", "workers": 96},
        {"kind": "core_cap", "cores": 24},
        {"kind": "memory_cap", "memory_gb": 56},
        {"kind": "reservation", "cores": count // 8},
        {"kind": "overload_penalty", "cores": 16},
        {"kind": "escalating_penalty", "cores": 32},
    ]
    server = {"cores": count, "memory_gb": 5 * count, "when_memory_is_full": when_full}
    return {"server": server, "actors": jobs, "policies": policies}


def stream(count):
    """Jobs that come and go, at 86% load."""
    rng = random.Random(0)
    jobs = [
        job(f"J{n}", rng.uniform(10, 100), rng.randint(1, 32), start=rng.uniform(0, count))
        for n in range(count)
    ]
    return {"server": {"cores": 64}, "actors": jobs}


def report(name, document, repeats=5):
    scenario = Scenario.parse(document)
    seconds = median_seconds(lambda: simulate(scenario), repeats)
    tracemalloc.start()
    simulation = Simulation(scenario)
    events = sum(1 for _step in simulation.steps())
    result = simulation.result()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    assert not result.is_stuck
    first_end = min(actor.finished_at for actor in result.actors)
    present = sum(actor.start < first_end for actor in result.actors)
    print(
        f"{name:40}{seconds:7.2f} s{megabytes:7.1f} MB{events:8,} events"
        f"{result.duration:10.3g} ticks{present:7,} present when the first ends"
    )


def main():
    print(f"one round, no policy: {round_milliseconds([]):.2f} ms")
    slowest = max((round_milliseconds([lever]), lever) for lever in LEVERS)
    print(f"one round, the slowest single policy ({slowest[1]}): {slowest[0]:.2f} ms")
    print(f"one round, all {len(LEVERS)} levers at once: {round_milliseconds(LEVERS):.2f} ms")
    report("1,000 overlapping, swap", crowd(1000))
    report("the same, a million times as long", crowd(1000, longer=1e6))
    report("the same, refuse", crowd(1000, when_full="refuse"))
    fair = crowd(1000)
    fair["policies"].append({"kind": "fair_share"})
    report("the same, swap and fair share", fair)
    fewer = crowd(1000)
    fewer["policies"] = [each for each in fewer["policies"] if each["kind"].endswith("_cap")]
    report("the same, swap and only the three caps", fewer)
    report("10,000 overlapping, swap", crowd(10_000), repeats=1)
    report("1,000 in a stream", stream(1000))
    report("10,000 in a stream", stream(10_000))


if __name__ == "__main__":
    main()
