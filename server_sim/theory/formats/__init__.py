"""Games in files: JSON, Gambit's .nfg, and tables as text or in a workbook."""

import os
import re
from pathlib import Path, PurePath

from server_sim.io.documents import parse_document, read_bytes, text_of
from server_sim.io.numbers import DecimalMark
from server_sim.io.workbooks import is_workbook
from server_sim.theory.formats.grids import game_in
from server_sim.theory.formats.nfg import read_nfg
from server_sim.theory.formats.separated import grid_in_text
from server_sim.theory.formats.workbooks import grid_in_workbook
from server_sim.theory.normal_form.game import Game


def load_game(path: str | os.PathLike[str]) -> Game:
    """Reads a game from a file.

    Args:
        path: A JSON, Gambit .nfg, CSV or xlsx file.

    Returns:
        The game.

    Raises:
        InputError: If the file cannot be read, or holds no clear table of payoffs.
    """
    return read_game(read_bytes(Path(path)), Path(path).name)


def read_game(content: bytes | str, name: str = "", decimal_mark: DecimalMark = "point") -> Game:
    """Reads a game from a file's content, or from a pasted table.

    Args:
        content: JSON, Gambit's .nfg, a table as text, or an Excel workbook.
        name: The file's name. The content tells the format too, since files are often misnamed.
        decimal_mark: How to read `1.200` in a table whose other numbers do not show it.

    Returns:
        The game.

    Raises:
        InputError: If it holds no clear table of payoffs.
    """
    if not isinstance(content, bytes | str):
        raise TypeError("expected a file's content: load_game takes a path, and Game.parse a dict")
    content = content.encode(errors="replace") if isinstance(content, str) else content
    if is_workbook(content):
        return game_in(grid_in_workbook(content), decimal_mark)
    text, ending = text_of(content), PurePath(name).suffix.lower()
    if ending == ".nfg" or re.match(r"\s*[NE]FG\s+\d", text, re.IGNORECASE):
        return read_nfg(text)
    if ending == ".json" or text.lstrip().startswith("{"):
        return Game.parse(parse_document(content, "game.json", exact=True))
    return game_in(grid_in_text(text), decimal_mark)
