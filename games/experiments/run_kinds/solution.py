"""One game, solved."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

from django.utils.translation import gettext
from pydantic import BaseModel

from games.experiments.run_kinds import simulation
from games.experiments.run_kinds.base import ProgressReporter, RunKind, Split, as_progress
from games.exports.tables import ExportTable
from server_sim import Server
from server_sim.i18n import listed
from server_sim.i18n import phrase as _
from server_sim.progress import unwatched
from server_sim.theory import GameProblem, ServerGame, Solution, solve, write_nfg
from server_sim.theory.normal_form.game import estimated_work
from server_sim.theory.normal_form.nash import Pair, checked_equilibria, some_pairs
from server_sim.theory.solution import solve_with

MAX_CELLS_ON_SHORT_QUEUE = 170
MAX_EQUILIBRIA_SHOWN = 100
MAX_PARTS = 16
# About a second, for a game with random payoffs. An 18×18 game gets four parts.
WORK_WORTH_A_PART = 600_000_000

EQUILIBRIA = {
    "equilibrium": "The equilibrium's number",
    "component": "Equilibria with the same number are corners of one connected set",
    "player": "The player",
    "move": "A move that the player uses",
    "probability": "How often, as a decimal",
    "exactly": "How often, as a fraction in words, which a spreadsheet cannot take for a date",
    "payoff": "The player's expected payoff",
}
PAYOFFS = {
    "cell": "The cell's number",
    "player": "The player",
    "move": "The player's move in this cell",
    "payoff": "The player's payoff",
    "best_response": "1 if no other move of the player's would pay more, else 0",
    "pareto_optimal": "1 if no cell is as good for all and better for one, else 0",
}


class FoundPairs(BaseModel):
    """What one part of a large solve has found: both players' mixtures, for each equilibrium."""

    version: Literal[1] = 1
    pairs: list[Pair]


class Display(BaseModel):
    version: Literal[1] = 1
    solution: Solution
    equilibrium_count: int
    component_count: int


def describe_commons(commons: ServerGame) -> str:
    """Without the server's other settings, which would not fit in a title."""
    plain = {
        "server": Server(cores=commons.scenario.server.cores),
        "policies": commons.own_policies,
    }
    return simulation.describe(commons.scenario.model_copy(update=plain))


def roles_in(commons: ServerGame) -> list[str]:
    """Which of the scenario's jobs is A, and which are the Bs."""
    heavy, *lights = commons.jobs()
    quoted = [_("“%(name)s”", name=job.name) for job in lights]
    words = _(
        "The heavy user A runs the job “%(heavy)s”, and the light user B runs %(light)s",
        heavy=heavy.name,
        light=listed(quoted),
    )
    return [words.render(gettext)]


def _describe(puzzle: GameProblem) -> str:
    if puzzle.commons:
        return gettext("The game of %(what)s") % {"what": describe_commons(puzzle.commons)}
    assert puzzle.game is not None
    return gettext("A game of %(shape)s moves") % {"shape": "×".join(map(str, puzzle.game.shape))}


def _work(puzzle: GameProblem) -> int:
    """That of finding the equilibria, if the game is a table of two players."""
    game = puzzle.game
    return estimated_work(*game.shape) if game and len(game.shape) == 2 else 0


def _queue(puzzle: GameProblem) -> str:
    if commons := puzzle.commons:
        cells = commons.own_rules().count_profiles()
    else:
        cells = math.prod(puzzle.game.shape) if puzzle.game else 0
    return "short" if cells <= MAX_CELLS_ON_SHORT_QUEUE else "long"


def _count_parts(puzzle: GameProblem) -> int:
    return min(MAX_PARTS, math.ceil(_work(puzzle) / WORK_WORTH_A_PART))


def _execute_part(puzzle: GameProblem, part: int, report: ProgressReporter) -> FoundPairs:
    assert puzzle.game is not None
    pairs = some_pairs(puzzle.game, as_progress(report), part, _count_parts(puzzle))
    return FoundPairs(pairs=pairs)


def _join(puzzle: GameProblem, parts: Sequence[FoundPairs]) -> Solution:
    pairs = [pair for part in parts for pair in part.pairs]
    return solve_with(lambda game, told: checked_equilibria(game, pairs, told), puzzle, unwatched)


def _display(puzzle: GameProblem, solution: Solution) -> Display:
    found = solution.equilibria
    return Display(
        solution=solution.model_copy(update={"equilibria": found[:MAX_EQUILIBRIA_SHOWN]}),
        equilibrium_count=len(found),
        component_count=len({each.component for each in found}),
    )


def _tables(puzzle: GameProblem, solution: Solution) -> dict[str, ExportTable]:
    game = solution.game

    def equilibria() -> Iterator[list[object]]:
        for number, each in enumerate(solution.equilibria, start=1):
            players = zip(game.players, game.moves, each.mixtures, each.payoffs, strict=True)
            for player, moves, mixture, payoff in players:
                for move, probability in zip(moves, mixture, strict=True):
                    if probability:
                        how_often = (
                            float(probability),
                            f"{probability.numerator} in {probability.denominator}",
                        )
                        yield [number, each.component, player, move, *how_often, float(payoff)]

    def payoffs() -> Iterator[list[object]]:
        for at, (cell, paid) in enumerate(game.table().items()):
            for n, player in enumerate(game.players):
                marks = solution.best_responses[at][n], solution.pareto_front[at]
                yield [at + 1, player, game.moves[n][cell[n]], float(paid[n]), *marks]

    return {
        "equilibria": ExportTable(EQUILIBRIA, equilibria),
        "payoffs": ExportTable(PAYOFFS, payoffs),
    }


KIND = RunKind(
    name="solution",
    title=_("Solved game"),
    parameters=GameProblem,
    result=Solution,
    describe=_describe,
    details=lambda puzzle: roles_in(puzzle.commons) if puzzle.commons else [],
    queue=_queue,
    execute=lambda puzzle, report: solve(puzzle, as_progress(report)),
    split=Split(_count_parts, FoundPairs, _execute_part, _join),
    display=_display,
    table_names=("equilibria", "payoffs"),
    tables=_tables,
    files={"game.nfg": lambda solution: write_nfg(solution.game)},
)
