"""`server-sim solve`, and a solved game as text for a terminal."""

import json
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from games.cli.common import BadInputError, json_option, reporting_bad_input, showing_progress
from server_sim import InputError, load_scenario, theory
from server_sim.i18n import phrase as _
from server_sim.schema.exact_numbers import as_text, exact
from server_sim.theory import Game, Solution
from server_sim.theory.examples import example_games
from server_sim.theory.solution import Repetition

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("path", metavar="GAME", type=_PATH)
@click.option("--scenario", is_flag=True, help="GAME is a scenario file to derive the game from.")
@click.option("--idle", type=_PATH, help="A second table, for when B has no job.")
@click.option("--need-chance", metavar="P", help="How often B has a job.  [default: 1/2]")
@click.option(
    "--order",
    metavar="in-turn|together",
    help="How a repeated round is played.  [default: together]",
)
@click.option("--rounds", metavar="T", help="The rounds of punishment.  [default: for ever]")
@click.option("--discount-a", metavar="DELTA", help="A's patience.  [default: 0.9]")
@click.option("--discount-b", metavar="DELTA", help="B's patience.  [default: 0.9]")
@click.option(
    "--nfg", type=click.File("x", "utf-8", lazy=True), help="Also save a new Gambit file."
)
@json_option
def solve(
    path: Path, scenario: bool, idle: Path | None, nfg: Any, as_json: bool, **given: str | None
) -> None:
    """Find every equilibrium of a game, and why.

    GAME is JSON, Gambit .nfg, or a table in CSV or xlsx. It can also name an example:
    b-needs, b-idle, private-need, demand or demand-charged.
    """
    asked: dict[str, object] = {key: value for key, value in given.items() if value is not None}
    if idle:
        with reporting_bad_input(idle):
            asked["idle"] = theory.load_game(idle)
    with reporting_bad_input(path):
        puzzle = theory.GameProblem.parse(_source(path, scenario, given["need_chance"]) | asked)
        with showing_progress("Solving") as progress:
            solution = theory.solve(puzzle, progress)
    if nfg:
        try:
            nfg.write(theory.write_nfg(solution.game))
        except click.FileError as error:
            raise BadInputError(error.format_message()) from None
    if as_json:
        click.echo(json.dumps(_as_json(solution)))
    else:
        print_solution(solution)


def _source(path: Path, is_scenario: bool, need_chance: str | None) -> dict[str, object]:
    if is_scenario:
        return {
            "commons": {
                "scenario": load_scenario(path),
                "need_chance": float(exact(need_chance or "1/2")),
            }
        }
    if str(path) in example_games() and not path.exists():
        return dict(example_games()[str(path)][1])
    if not path.exists():
        cause = _(
            "is no file, and none of the examples: %(names)s", names=", ".join(example_games())
        )
        raise InputError.because(cause)
    if path.suffix.lower() in (".yaml", ".yml", ".toml"):
        raise InputError.because(_("is no game. If it is a scenario, add --scenario"))
    return {"game": theory.load_game(path)}


def _as_json(solution: theory.Solution) -> dict[str, object]:
    """Players go by letter, whatever the file calls them."""
    whole = solution.model_dump(mode="json")
    found = whole["equilibria"]
    return whole | {
        "equilibria": [
            dict(zip(ascii_uppercase, each["mixtures"], strict=False)) for each in found
        ],
        "payoffs": [each["payoffs"] for each in found],
        "components": [each["component"] for each in found],
    }


MAX_COLUMNS_SHOWN = 6
MAX_EQUILIBRIA_SHOWN = 200


def print_solution(solution: Solution) -> None:
    game, console = solution.game, Console(highlight=False, markup=False, emoji=False)
    if len(game.players) == 2 and game.shape[1] <= MAX_COLUMNS_SHOWN:
        console.print(_payoffs(solution), "* marks a best response.\n")
    console.print(_equilibria(solution))
    for line in _findings(solution):
        console.print(line)


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    return table


def _payoffs(solution: Solution) -> Table:
    game = solution.game
    cells = [
        ", ".join(as_text(payoff) + "*" * is_best for payoff, is_best in zip(*cell, strict=True))
        for cell in zip(game.payoffs, solution.best_responses, strict=True)
    ]
    table, width = _table(" \\ ".join(game.players), *game.moves[1]), game.shape[1]
    for row, label in enumerate(game.moves[0]):
        table.add_row(Text(label), *cells[row * width : (row + 1) * width])
    return table


def _equilibria(solution: Solution) -> Table:
    def played(labels: Sequence[str], mixture: Sequence[Fraction]) -> Text:
        used = [
            (label, probability)
            for label, probability in zip(labels, mixture, strict=True)
            if probability
        ]
        return Text(
            ", ".join(
                name if probability == 1 else f"{name} ({probability})"
                for name, probability in used
            )
        )

    game = solution.game
    table = _table("Component", *(f"{player} plays" for player in game.players), "Payoffs")
    for each in solution.equilibria[:MAX_EQUILIBRIA_SHOWN]:
        mixtures = map(played, game.moves, each.mixtures)
        table.add_row(str(each.component), *mixtures, _numbers(each.payoffs))
    return table


def _findings(solution: Solution) -> Iterator[str]:
    game, count = solution.game, len(solution.equilibria)
    kind = "Extreme equilibria" if len(game.players) == 2 else "Pure equilibria"
    yield f"\n{kind}: {count}" + "; --json lists them all" * (count > MAX_EQUILIBRIA_SHOWN)
    if len(game.players) > 2:
        yield "With more than two players, mixed equilibria are not enumerated."
    optimum, more = solution.social_optima[0], len(solution.social_optima) - 1
    tied = f", tied with {more} more" * bool(more)
    yield f"Social optimum: {_moves(game, optimum)}, paying {_numbers(game.table()[optimum])}{tied}"
    if solution.price_of_anarchy is not None:
        yield f"Price of anarchy: {float(solution.price_of_anarchy):.4g}"
    players, tree = solution.in_turn.players, solution.in_turn.trees[0][1]
    moves = ", ".join(
        f"{p} plays {b.label}" for p, b in zip(players, tree.follow("needs"), strict=False)
    )
    yield f"In turn{', when B has a job' * bool(solution.idle)}: {moves}"
    paid = (
        f"{player} {_numbers([own])}" for player, own in zip(players, tree.payoffs, strict=True)
    )
    yield f"Expected payoffs in turn: {', '.join(paid)}"
    if solution.in_turn.ties:
        yield "That rests on ties, which go to the earlier move."
    if solution.in_turn.footing == "none":
        yield "No stationary equilibrium without mixing was found; that is the nearest."
    if solution.repetition:
        yield from _threats(game, solution.repetition)


def _threats(game: Game, repetition: Repetition) -> Iterator[str]:
    yield f"Repeated, with the agreement {_moves(game, repetition.agreement)}:"
    for threat in repetition.threats:
        name = threat.when.replace("_", " ") + ", or the sharing ends" * threat.or_ends
        verdicts = [
            f"{game.players[each.player]} gains {_numbers([each.gain])} by playing "
            f"{game.moves[each.player][each.better]} while {each.phase}"
            for each in threat.temptations
        ]
        yield f"  Punish {name}: {'; '.join(verdicts) or 'credible'}"


def _moves(game: Game, cell: Sequence[int]) -> str:
    return ", ".join(
        f"{p} plays {m[at]}" for p, m, at in zip(game.players, game.moves, cell, strict=True)
    )


def _numbers(values: Iterable[Fraction | float]) -> str:
    def shown(value: Fraction | float) -> str:
        is_short = isinstance(value, Fraction) and value.denominator < 10**6
        return as_text(Fraction(value)) if is_short else f"≈{round(float(value), 4):g}"

    return ", ".join(map(shown, values))
