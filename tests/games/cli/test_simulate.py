import json
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from games.cli import main
from tests.support.server import COMMAND, clean_environment

EXAMPLE = Path(__file__).parents[3] / "examples/two-users.yaml"


def test_json_holds_the_public_keys_and_needs_no_data_folder(tmp_path):
    environment = clean_environment(SERVER_SIM_DATA_DIR=str(tmp_path / "data"))
    output = subprocess.check_output([*COMMAND, "simulate", EXAMPLE, "--json"], env=environment)
    found = json.loads(output)
    assert [(a["name"], a["finished_at"], a["slowdown"]) for a in found["actors"]] == [
        ("A", pytest.approx(110), pytest.approx(1.1)),
        ("B", pytest.approx(40), pytest.approx(2)),
    ]
    assert found["peak_memory_gb"] == pytest.approx(69.2)
    assert (found["over_memory"], found["cost"]) == ([[20, 40]], pytest.approx(110))
    assert not list(tmp_path.iterdir())


def test_the_table_says_why_a_job_never_finishes_and_shows_names_as_text(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "server: {cores: 4, memory_gb: 1, when_memory_is_full: refuse}\n"
        "actors: [{name: '[red]x', work: 1, workers: 1, worker_memory_gb: 2}]"
    )
    result = CliRunner().invoke(main, ["simulate", str(tmp_path / "s.yaml")])
    assert "[red]x" in result.stdout
    assert "never started" in result.stdout


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "cannot be read"), ("server: {cors: 4}", "server.cors: unknown key; did you mean")],
)
def test_bad_input_exits_2_and_names_file_place_and_cause(tmp_path, content, message):
    path = tmp_path / "s.yaml"
    if content:
        path.write_text(content)
    result = CliRunner().invoke(main, ["simulate", str(path), "--json"])
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith(f"Error: {path}: {message}")
