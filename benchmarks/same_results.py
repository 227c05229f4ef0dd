"""Does the engine give what it gave at an earlier commit?

    python -m benchmarks.same_results [COMMIT] [SCENARIOS]

It draws scenarios under every scheduler, memory rule and policy that both commits have. Each is
run twice, the second time with the penalties that the first ended with.
"""

import json
import math
import random
import sys
from dataclasses import asdict

from benchmarks.earlier import FIRST_RELEASE, checkout, python_in
from server_sim import InputError, Scenario
from server_sim.simulation import Simulation
from tests.support.random_scenarios import random_scenario

TOLERANCE = 1e-7


def outcomes(count):
    for seed in range(count):
        try:
            scenario, penalties = Scenario.parse(random_scenario(random.Random(seed))), ()
        except InputError:
            yield None
            continue
        rounds = []
        for _round in range(2):
            simulation = Simulation(scenario, penalties)
            result = simulation.result().model_dump(mode="json")
            penalties = simulation.penalties()
            rounds.append({**result, "penalties": list(map(asdict, penalties))})
        yield rounds


def differences(old, new, place=()):
    """Keys that only the newer result has are no difference."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from differences(value, new.get(key), (*place, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, (*place, at))
    elif isinstance(old, float) and isinstance(new, float | int):
        if not math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
            yield place, old, new
    elif old != new:
        yield place, old, new


def main(commit=FIRST_RELEASE, count="5000"):
    if commit == "--print":
        for each in outcomes(int(count)):
            print(json.dumps(each))
        return
    with checkout(commit) as folder:
        words = ("-m", "benchmarks.same_results", "--print", count)
        earlier = python_in(folder, *words, capture_output=True).stdout.splitlines()
    valid = in_figures = in_charts = 0
    for seed, (line, new) in enumerate(zip(earlier, outcomes(int(count)), strict=True)):
        valid += new is not None
        found = list(differences(json.loads(line), new))
        figures = [each for each in found if not {"timeline", "extra_servers"} & set(each[0])]
        in_figures += bool(figures)
        in_charts += bool(found and not figures)
        if found:
            print(f"seed {seed}: {str((figures or found)[0])[:200]}")
    print(
        f"{valid:,} valid scenarios: {in_figures} differ in a figure, {in_charts} in a chart alone"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
