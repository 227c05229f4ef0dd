import json
import subprocess

import pytest
from click.testing import CliRunner

from games.cli import main
from server_sim.theory import load_game
from tests.support.games import essays
from tests.support.scenarios import essay
from tests.support.server import COMMAND, clean_environment

ESSAYS = ["--cooperate", "2", "--deviate", "3.2", "--punish", "0"]


def call(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def printed(*arguments):
    return json.loads(call(*arguments, "--json").stdout)


def test_equilibria_are_exact_fractions_by_letter(tmp_path):
    (tmp_path / "g.csv").write_text(";L;R\nU;2,0;0,1\nD;0,1;1,0")
    found = printed("solve", tmp_path / "g.csv")
    assert found["equilibria"] == [{"A": ["1/2", "1/2"], "B": ["1/3", "2/3"]}]
    assert (found["payoffs"], found["components"]) == ([["2/3", "1/2"]], [1])


def test_the_table_marks_best_responses_and_keeps_labels_as_text(tmp_path):
    game = {"rows": ["[red]x", ":smile:"], "A": [[3, 0], [5, 1]], "B": [[3, 5], [0, 1]]}
    (tmp_path / "g.json").write_text(json.dumps(game))
    text = call("solve", tmp_path / "g.json").stdout
    assert "1*, 1*" in text
    assert "Social optimum: A plays [red]x, B plays 1" in text
    assert "In turn: A plays :smile:, B plays 2" in text


def test_a_scenario_is_solved_with_its_policies(tmp_path):
    (tmp_path / "s.json").write_text(json.dumps(essay({"kind": "fair_share"})))
    assert (
        "In turn, when B has a job: A plays 32, B plays 8"
        in call("solve", "--scenario", tmp_path / "s.json").stdout
    )


def test_a_game_is_saved_for_gambit_but_never_over_another_file(tmp_path):
    assert call("solve", "b-needs", "--nfg", tmp_path / "out.nfg").exit_code == 0
    again = call("solve", "demand", "--nfg", tmp_path / "out.nfg")
    assert (again.exit_code, "File exists" in again.stderr) == (2, True)
    assert load_game(tmp_path / "out.nfg") == essays("b-needs").game


def test_a_ragged_table_names_file_and_cell(tmp_path):
    (tmp_path / "g.csv").write_text(";L;R\nU;2,0;0,1\nD;0,1")
    ended = call("solve", tmp_path / "g.csv")
    assert (ended.exit_code, ended.stdout) == (2, "")
    assert "g.csv: cell C3 (row 3, column 3): is empty" in ended.stderr


@pytest.mark.parametrize(
    ("more", "least"),
    [
        ([], 0.375),
        (["--rounds", 1], 0.6),
        (["--rounds", 1, "--deviate", 4], None),
        (["--deviate", 0], 0),
    ],
)
def test_the_least_discount(more, least):
    assert printed("trigger", *ESSAYS, *more)["min_discount"] == least


def test_the_cost_of_punishing():
    more = ["--rounds", 3, "--discount", 0.9, "--loss", 10, "--need-chance", "1/4", "--gain", 7]
    found = printed("trigger", *ESSAYS, *more)
    assert (found["expected_loss"], found["net_incentive"], found["min_rounds"]) == (
        6.0975,
        0.9025,
        1,
    )


@pytest.mark.parametrize(
    "bad", [("--rounds", "0"), ("--punish", "nan"), ("--discount", "1"), ("--deviate", "1e99")]
)
def test_a_bad_number_names_its_flag(bad):
    ended = call("trigger", *ESSAYS, *bad)
    assert (ended.exit_code, f"{bad[0]}: " in ended.stderr) == (2, True)


def test_a_terminal_with_few_characters_still_gets_the_answer():
    environment = clean_environment(PYTHONIOENCODING="cp1252")
    assert b"0.375" in subprocess.check_output([*COMMAND, "trigger", *ESSAYS], env=environment)
