"""The solver against Nashpy and `lrsnash`: `python -m benchmarks.equilibria`.

It needs Debian's lrslib, and `uv sync --inexact --group benchmarks`.
"""

import json
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from statistics import median

import nashpy
import numpy as np

from benchmarks.earlier import FIRST_RELEASE, checkout, python_in
from server_sim.theory import Game, equilibria
from tests.support.games import by_lrsnash, random_game
from tests.support.server import COMMAND

IN_THE_FIRST_RELEASE = """
import sys, time
from server_sim.theory import equilibria, load_game
game, start = load_game(sys.argv[1]), time.perf_counter()
print(f"{len(equilibria(game))} equilibria in {time.perf_counter() - start:.1f} s", end="")
"""


def timed(solve, game):
    start = time.perf_counter()
    found = solve(game)
    return time.perf_counter() - start, found


def by_nashpy(game):
    first, second = (np.array(game.matrix(player), float) for player in (0, 1))
    with warnings.catch_warnings(action="ignore"):
        return list(nashpy.Game(first, second.T).support_enumeration())


def mixtures(game):
    return {each.mixtures for each in equilibria(game)}


def compare(name, rival, size, most, agree=set.__eq__):
    own, theirs, agreed = [], [], 0
    for seed in range(10):
        game = random_game(seed, size, size, most)
        (ours, found), (other, answer) = timed(mixtures, game), timed(rival, game)
        own.append(ours)
        theirs.append(other)
        agreed += agree(found, answer)
    ratios = sorted(other / ours for ours, other in zip(own, theirs, strict=True))
    print(
        f"{size}×{size}, payoffs 0 to {most}: {median(own):.3f} s, and {name} "
        f"{median(theirs):.3f} s; {median(ratios):.3g} times as fast "
        f"({ratios[0]:.3g} to {ratios[-1]:.3g}); they agree in {agreed} of 10"
    )


def with_progress(game):
    """The time, and the widest gap between the progress shown and the share of that time gone."""
    start, shown = time.perf_counter(), []
    equilibria(game, lambda done: shown.append((time.perf_counter() - start, done)))
    seconds = time.perf_counter() - start
    return seconds, max(abs(at / seconds - done) for at, done in shown)


def large(rows, columns, most, count):
    games = (random_game(seed, rows, columns, most) for seed in range(count))
    times, gaps = zip(*map(with_progress, games), strict=True)
    print(
        f"{rows}×{columns}, payoffs 0 to {most:g}, {count} games: {median(times):.2f} s "
        f"({min(times):.2f} to {max(times):.2f}); progress is off by at most {max(gaps):.0%}"
    )


def with_copied_moves(game):
    """Ties between large numbers, which floating point cannot settle."""
    first, second = game.matrix(0), game.matrix(1)
    second = [*second[:-3], *second[:3]]
    return Game.parse({"A": first, "B": list(zip(*second, strict=True))})


def beside_the_first_release(name, game, folder):
    path = Path(folder, "game.json")
    path.write_text(json.dumps(game.to_json()))
    seconds, found = timed(equilibria, game)
    earlier = python_in(folder, "-c", IN_THE_FIRST_RELEASE, path, capture_output=True, text=True)
    print(f"{name}: {len(found)} equilibria in {seconds:.1f} s; {FIRST_RELEASE}: {earlier.stdout}")


def whole_command(game):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        print(json.dumps(game.to_json()), file=file, flush=True)
        command = [*COMMAND, "solve", file.name]
        return timed(lambda _game: subprocess.check_output(command), game)[0]


def main():
    seconds, _found = timed(equilibria, random_game(0, 12, 12, 999))
    print(f"The first large game of a process, which loads the compiled walk: {seconds:.1f} s")
    compare("Nashpy", by_nashpy, 8, 999, lambda ours, theirs: len(ours) == len(theirs))
    for most in (999, 9, 1):
        compare("lrsnash", by_lrsnash, 12, most)
    seconds = median(whole_command(random_game(seed, 12, 12, 999)) for seed in range(5))
    print(f"12×12, the whole command `server-sim solve`: {seconds:.2f} s")
    for case in [(18, 18, 999, 10), (18, 18, 9, 10), (18, 18, 10**17, 3), (16, 22, 999, 5)]:
        large(*case)
    for case in [(20, 20, 999, 3), (4, 200, 999, 5), (12, 49, 999, 3)]:
        large(*case)
    with checkout(FIRST_RELEASE) as folder:
        beside_the_first_release("18×18", random_game(0, 18, 18, 999), folder)
        copied = with_copied_moves(random_game(0, 16, 16, 999))
        beside_the_first_release("16×16, with three of B's moves copied", copied, folder)


if __name__ == "__main__":
    main()
