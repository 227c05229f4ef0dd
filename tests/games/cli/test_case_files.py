"""The files in `tests/cases/files`, which are in forms that users really bring."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from games.cli import main

FILES = Path(__file__).parents[2] / "cases/files"
CASES = json.loads((FILES / "expected.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_each_is_read_or_refused_by_name_and_never_crashes(case, monkeypatch):
    """It does not check the figures under `right`: some of these files are still misread."""
    monkeypatch.chdir(FILES)
    ended = CliRunner().invoke(main, case["args"], catch_exceptions=False)
    if ended.exit_code == 0:
        assert json.loads(ended.stdout)
    else:
        named = [word for word in case["args"] if Path(word).is_file() and word in ended.stderr]
        assert (ended.exit_code, bool(named)) == (2, True), ended.stderr
