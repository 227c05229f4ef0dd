"""Small files that cost a careless reader gigabytes, each with the cause that refuses it."""

import gzip
import io
import json
import zipfile
from collections.abc import Callable
from typing import NamedTuple

import openpyxl

from server_sim import Scenario
from server_sim.io.documents import parse_document
from server_sim.lessons import Lesson
from server_sim.theory import read_game
from tests.support.lessons import LESSONS
from tests.support.logs import read

READERS = {
    "scenario": lambda content, name: Scenario.parse(parse_document(content, name)),
    "lesson": lambda content, name: Lesson.parse(parse_document(content, name)),
    "game": read_game,
    "log": lambda content, _name: read(content),
}


class Hostile(NamedTuple):
    reader: str
    make: Callable[[], bytes]
    cause: str


def _json(document):
    return json.dumps(document, separators=(",", ":")).encode()


def _scenario(actors=(), **server):
    return _json({"server": {"cores": 4, **server}, "actors": list(actors)})


def _lesson(**changes):
    return _json(LESSONS["memory"].to_json() | changes)


def _workbook(rows):
    openpyxl.Workbook().save(plain := io.BytesIO())
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'<worksheet xmlns="{main}"><sheetData>{rows}</sheetData></worksheet>'
    with (
        zipfile.ZipFile(plain) as source,
        zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            target.writestr(name, sheet if name.endswith("sheet1.xml") else source.read(name))
    return packed.getvalue()


def _misspelt(keys):
    return {f"worker{number}": 1 for number in range(keys)}


HOSTILE = {
    "dotted key.toml": Hostile("scenario", lambda: b"a." * 100_000 + b"a = 1", "nested more than"),
    "dotted table.toml": Hostile(
        "scenario", lambda: b"[" + b'"a".' * 100_000 + b"a]", "nested more than"
    ),
    "empty actors.json": Hostile("scenario", lambda: _scenario([{}] * 900_000), "500000 values"),
    "fewer empty actors.json": Hostile(
        "scenario", lambda: _scenario([{}] * 90_000), "actors: must have at most"
    ),
    "unknown keys.json": Hostile(
        "scenario",
        lambda: _scenario(**{f"k{number}": 0 for number in range(250_000)}),
        "nearly all are unknown",
    ),
    "misspelt actors.json": Hostile(
        "scenario", lambda: _scenario([_misspelt(30)] * 10_000), "did you mean “workers”"
    ),
    "questions.json": Hostile("lesson", lambda: _lesson(questions=[{}] * 90_000), "must be text"),
    "one cell.json": Hostile(
        "game",
        lambda: _json({"moves": [["a"], ["b"]], "payoffs": [["x"] * 450_000]}),
        "at most 8 entries",
    ),
    "one row.xlsx": Hostile(
        "log", lambda: _workbook(f"<row>{'<c/>' * 24_000_000}</row>"), "a row of more than 16,384"
    ),
    "one row of a game.xlsx": Hostile(
        "game", lambda: _workbook(f"<row>{'<c/>' * 1_000_000}</row>"), "a row of more than 16,384"
    ),
    "one emoji.gz": Hostile(
        "log", lambda: gzip.compress(b"a" * 150_000_000 + "🦦".encode()), "line 1 is longer"
    ),
    "far cells.xlsx": Hostile(
        "log", lambda: _workbook('<row><c r="XFD1"/></row>' * 100_000), "counting empty ones"
    ),
}
