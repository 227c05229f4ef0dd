"""Against results that were computed without this engine."""

import json
from pathlib import Path

import pytest

from server_sim import Scenario, simulate
from tests.support.scenarios import finish_times

CASES = json.loads((Path(__file__).parents[2] / "cases/simulations.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_gives_every_expected_value(case):
    result = simulate(Scenario.parse(case["scenario"]))
    found = {"finished_at": finish_times(result), "peak_memory_gb": result.peak_memory_gb}
    for key, expected in case["expect"].items():
        if key == "over_memory":
            assert [list(span) for span in result.over_memory] == expected
        else:
            assert found[key] == pytest.approx(expected, abs=1e-4)
