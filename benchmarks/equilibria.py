"""The solver against Nashpy and `lrsnash`: `python -m benchmarks.equilibria`.

It needs Debian's lrslib, and `uv sync --inexact --group benchmarks`.
"""

import time
import warnings
from statistics import median

import nashpy
import numpy as np

from server_sim.theory import equilibria
from tests.support.games import by_lrsnash, random_game


def timed(solve, game):
    start = time.perf_counter()
    found = solve(game)
    return time.perf_counter() - start, found


def by_nashpy(game):
    first, second = (np.array(game.matrix(player), float) for player in (0, 1))
    with warnings.catch_warnings(action="ignore"):
        return list(nashpy.Game(first, second.T).support_enumeration())


def compare(name, rival, size, most, count):
    own, theirs, agreed = [], [], 0
    for seed in range(count):
        game = random_game(seed, size, size, most)
        (ours, found), (other, answer) = timed(equilibria, game), timed(rival, game)
        own.append(ours)
        theirs.append(other)
        agreed += len(found) == len(answer)
    ratios = sorted(other / ours for ours, other in zip(own, theirs, strict=True))
    print(
        f"{size}×{size}, payoffs 0 to {most}: {median(own):.3f} s, and {name} "
        f"{median(theirs):.3f} s; {median(ratios):.3g} times as fast "
        f"({ratios[0]:.3g} to {ratios[-1]:.3g}); "
        f"as many equilibria in {agreed} of {count}"
    )


def main():
    compare("Nashpy", by_nashpy, 8, 999, 10)
    for most in (999, 9):
        compare("lrsnash", by_lrsnash, 12, most, 10)
    for size in (15, 18):
        seconds, found = timed(equilibria, random_game(0, size, size, 999))
        print(f"{size}×{size}, one game: {seconds:.0f} s for {len(found)} equilibria")


if __name__ == "__main__":
    main()
