import json
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import click

from games.cli.common import BadInputError, json_option, reporting_bad_input, showing_progress
from games.cli.solution_text import print_solution
from server_sim import InputError, load_scenario, theory
from server_sim.i18n import phrase as _
from server_sim.schema.numbers import exact
from server_sim.theory.examples import essays_games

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

    GAME is JSON, Gambit .nfg, or a table in CSV or xlsx. It can also name one of the essay's games:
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
    if str(path) in essays_games() and not path.exists():
        return dict(essays_games()[str(path)][1])
    if not path.exists():
        cause = _(
            "is no file, and none of the essay’s games: %(names)s", names=", ".join(essays_games())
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
