"""The files in `tests/cases/files`, which are in forms that users really bring."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

from games.cli import main
from server_sim.labs.clasp.arrivals import read_arrivals
from server_sim.labs.decima.workloads.readers import read_jobs
from server_sim.labs.scoring.kubernetes.readers import read_inventory
from server_sim.traces import ReadOptions

FILES = Path(__file__).parents[2] / "cases/files"
CASES = json.loads((FILES / "expected.json").read_text())


def printed(arguments):
    ended = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert ended.exit_code in (0, 2)
    if ended.exit_code:
        assert arguments[1] in ended.stderr
        raise ValueError(ended.stderr)
    return json.loads(ended.stdout)


def of_a_log(arguments):
    found = printed(arguments)
    work = round(3600 * sum(user["core_hours"] for user in found["usage"]))
    return {"jobs": found["jobs_used"], "users": found["users"], "core_seconds": work}, found[
        "notes"
    ]


def of_a_game(arguments):
    found = sorted(printed(arguments)["equilibria"], key=lambda each: Fraction(each["A"][0]))
    equilibria = [{player: each[player] for player in "AB"} for each in found]
    return {"shape": [len(equilibria[0][player]) for player in "AB"], "equilibria": equilibria}, []


def of_a_lab(arguments):
    """Only the files are read, since a lab takes long to run."""
    with Path(arguments[arguments.index("--input") + 1]).open("rb") as file:
        if arguments[1] == "clasp":
            arrivals = read_arrivals(file, 1, ReadOptions())
            return {"arrivals": arrivals.counts.sum() + arrivals.too_many}, []
        if arguments[1] == "decima":
            [job] = read_jobs(file)
            return {
                "stages": len(job.tasks),
                "tasks": job.tasks.sum(),
                "task_seconds": job.work,
            }, []
        with Path(arguments[-1]).open("rb") as pods:
            found = read_inventory(file, pods if "--pods" in arguments else None, ReadOptions())
    figures = {"nodes": len(found.nodes), "pods": len(found.pods), "peak_load": found.peak_load}
    return figures, found.notes


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_each_gives_its_right_result_or_says_why_not(case, monkeypatch):
    monkeypatch.chdir(FILES)
    read = {"replay": of_a_log, "solve": of_a_game, "lab": of_a_lab}[case["args"][0]]
    try:
        figures, notes = read(case["args"])
    except ValueError as refusal:
        word, said = case.get("or_refuse_naming"), str(refusal).partition(case["args"][1] + ":")
        is_right, said = False, said[2] or said[0]
    else:
        word, said = case.get("or_note_naming"), " ".join(map(str, notes))
        is_right = {key: figures.get(key) for key in case["right"]} == case["right"]
        said += "" if is_right else f" {figures}"
    assert is_right or (word and word.lower() in said.lower()), said
