"""Games to test with, and `lrsnash` as a second opinion."""

import random
import subprocess
import tempfile
from fractions import Fraction

from server_sim.theory import Game
from server_sim.theory.examples import example_games, reference_servers
from tests.support.needs import PUBLIC_DATA, needs

PUBLIC_GAMES = PUBLIC_DATA / "games"
needs_public_games = needs("public data")
needs_lrsnash = needs("lrslib")

DILEMMA = Game.parse(
    {"rows": ["C", "D"], "columns": ["C", "D"], "A": [[3, 0], [5, 1]], "B": [[3, 5], [0, 1]]}
)


def essays(name):
    return example_games()[name][1]


def commons(*policies, server="reference", **changes):
    return reference_servers()[server][1].to_json() | {"policies": list(policies), **changes}


def random_game(seed, rows, columns, most):
    rng = random.Random(seed)
    return Game.parse(
        {key: [[rng.randint(0, most) for _ in range(columns)] for _ in range(rows)] for key in "AB"}
    )


def by_lrsnash(game):
    """Its output has a block for each of A's mixtures, with B's answers before it."""
    matrices = game.matrix(0), zip(*game.matrix(1), strict=True)
    lines = [" ".join(map(str, row)) for matrix in matrices for row in matrix]
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("{} {}\n".format(*game.shape) + "\n".join(lines) + "\n")
        file.flush()
        output = subprocess.check_output(["lrsnash", file.name], text=True)
    found, answers = set(), []
    for player, *numbers in (
        line.split() for line in output.splitlines() if line[:1] in ("1", "2")
    ):
        mixture = tuple(map(Fraction, numbers[:-1]))
        if player == "2":
            answers.append(mixture)
        else:
            found |= {(mixture, answer) for answer in answers}
            answers = []
    return found
