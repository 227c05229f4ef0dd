"""A class's exports, opened in the programs that teachers use."""

import os
import subprocess

import pytest
from openpyxl import load_workbook

from games.classroom.services.rooms import parts
from tests.support.exports import exported, rows_in
from tests.support.manual import blocks
from tests.support.needs import needs

pytestmark = pytest.mark.slow

NICKNAMES = ["Søren 🦦", "=1+1", 'O"Neil, Jr.', "007", "NA", "3/4"]


@pytest.fixture
def folder(new_class, tmp_path):
    lecture = new_class(0, rounds=1, start=False)
    for nickname in NICKNAMES:
        lecture.connected.add(lecture.join(nickname).pk)
    parts.start(lecture.room.pk)
    for group, workers in ((1, 16), (2, 96)):
        lecture.play_round(heavy=workers, group=group)
    for name in ("moves.csv", "all.xlsx"):
        (tmp_path / name).write_bytes(exported(lecture.room, name))
    return tmp_path


def moves_in(folder):
    return rows_in((folder / "moves.csv").read_bytes())


def run(folder, *command):
    environment = os.environ | {"HOME": str(folder), "LC_ALL": "C.UTF-8"}
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return ended.stdout.decode(), ended.stderr.decode()


@needs("r-base-core")
def test_the_manuals_example_runs_in_r(folder):
    [example] = blocks("r")
    more = (
        "cat(sum(moves$score), nrow(moves), names(moves)[1], na.omit(moves$nickname), sep = '\\n')"
    )
    (folder / "example.R").write_text(f"{example}\n{more}")
    printed, warnings = run(folder, "Rscript", "example.R")
    _heading, median, total, count, first_column, *nicknames = printed.splitlines()
    assert (median.split()[-1], count, first_column, warnings) == ("56", "6", "room", "")
    assert float(total) == pytest.approx(sum(float(row["score"]) for row in moves_in(folder)))
    assert nicknames == [row["nickname"] for row in moves_in(folder)]


@needs("libreoffice-calc")
def test_libreoffice_reads_the_workbook_with_its_text_as_text(folder):
    # In UTF-8, with every cell of text in quotes, and each sheet in a file of its own.
    as_csv = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true,true,false,false,false,-1"
    run(folder, "soffice", "--headless", "--convert-to", as_csv, "all.xlsx")
    seen = rows_in(content := (folder / "all-moves.csv").read_bytes())
    assert sorted(row["nickname"] for row in seen) == sorted(NICKNAMES)
    assert (b'"007"' in content, b',"96",' in content, b",96," in content) == (True, False, True)
    scores = [float(row["score"]) for row in moves_in(folder)]
    assert [float(row["score"]) for row in seen] == pytest.approx(scores)
    assert seen[0]["made_at"].startswith("2030-01-01 00:00:")
    assert (folder / "all-codebook.csv").exists()


@needs("libreoffice-calc")
def test_libreoffice_runs_no_formula_from_the_csv(folder):
    reading = "--infilter=CSV:44,34,76,1,,0,false,false,false,false,false,0,true"
    run(folder, "soffice", "--headless", reading, "--convert-to", "xlsx", "moves.csv")
    heading, *rows = load_workbook(folder / "moves.xlsx").active.rows
    nicknames = [row[[cell.value for cell in heading].index("nickname")] for row in rows]
    assert {"Søren 🦦", "'=1+1", 'O"Neil, Jr.'} <= {cell.value for cell in nicknames}
    assert "f" not in {cell.data_type for row in rows for cell in row}
