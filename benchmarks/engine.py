"""How long the engine takes, beside an earlier commit: `python -m benchmarks.engine [COMMIT]`."""

import json
import random
import subprocess
import sys
import timeit
import tracemalloc
from statistics import median

from benchmarks.earlier import FIRST_RELEASE, ROOT, checkout, python_in
from server_sim import Scenario, simulate
from server_sim.play.choices import Choice, Role
from server_sim.play.draws import Draw
from server_sim.play.rounds import RoundState
from tests.support.rules import LEVERS, reference_rules, score_round
from tests.support.scenarios import job


def median_seconds(work, repeats):
    return median(timeit.repeat(work, number=1, repeat=repeats))


def round_seconds(levers):
    rules = reference_rules()
    moves = {Role.A: Choice(workers=96), Role.B: Choice(workers=16)}
    state = RoundState(1, Draw(True, 1, 1), frozenset(levers), moves=moves)
    return median_seconds(lambda: score_round(rules, state), 1000)


def crowd(count, *, when_full="swap", longer=1):
    """Ten jobs to a user, under seven policies. All have arrived before the first is done."""
    rng = random.Random(0)
    jobs = [
        job(
            f"J{n}",
            rng.uniform(2000, 20_000) * longer,
            rng.randint(1, 32),
            nice=rng.choice([0, 5, 10]),
            start=rng.uniform(0, 100) * longer,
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


def measured(document, repeats=5):
    """The seconds, and Python's peak memory in MB. Neither counts loading the compiled loop."""
    scenario = Scenario.parse(document)
    simulate(Scenario.parse(stream(300)))
    seconds = median_seconds(lambda: simulate(scenario), repeats)
    tracemalloc.start()
    assert not simulate(scenario).is_stuck
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return seconds, megabytes


def with_policies(document, *policies):
    return document | {"policies": list(policies)}


def queued(count):
    return with_policies(stream(count), {"kind": "batch_queue"})


FAIR = {"kind": "fair_share"}
# Each gives its seconds, and perhaps its memory.
CASES = {
    "one round, no policy": lambda: [round_seconds([])],
    "one round, the slowest single lever": lambda: [max(round_seconds([key]) for key in LEVERS)],
    "one round, every lever": lambda: [round_seconds(LEVERS)],
    "200 overlapping, in plain Python": lambda: measured(crowd(200)),
    "1,000 overlapping": lambda: measured(crowd(1000)),
    "the same, a million times as long": lambda: measured(crowd(1000, longer=1e6)),
    "the same, refuse": lambda: measured(crowd(1000, when_full="refuse")),
    "the same, and fair share": lambda: measured(
        with_policies(crowd(1000), *crowd(1000)["policies"], FAIR)
    ),
    "10,000 overlapping": lambda: measured(crowd(10_000), repeats=3),
    "10,000 in a stream": lambda: measured(stream(10_000)),
}


def in_words(seconds, megabytes=None):
    return f"{1000 * seconds:10,.2f} ms" + (f"{megabytes:6.1f} MB" if megabytes else " " * 9)


def main(commit=FIRST_RELEASE, case=None):
    """Each case runs in a new process, first at the earlier commit and then here."""
    if case:
        print(json.dumps(CASES[case]()))
        return
    print(f"{'':38}{commit:>13}{'now':>22}")
    with checkout(commit) as earlier:
        for name in CASES:
            words = ("-m", "benchmarks.engine", commit, name)
            old, new = (
                json.loads(python_in(folder, *words, stdout=subprocess.PIPE).stdout)
                for folder in (earlier, ROOT)
            )
            print(f"{name:38}{in_words(*old)}{in_words(*new)}{old[0] / new[0]:6.1f} times as fast")
    print(f"{'10,000 in a stream, through a queue':60}{in_words(*measured(queued(10_000)))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
