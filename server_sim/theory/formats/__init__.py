"""Games in files: JSON, Gambit's .nfg, and tables as text or in a workbook."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath

from server_sim.errors import InputError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.io.documents import parse_document, read_bytes, text_of
from server_sim.io.numbers import DecimalMark
from server_sim.io.workbooks import is_workbook
from server_sim.theory.formats import matrices
from server_sim.theory.formats.grids import Grid, game_in
from server_sim.theory.formats.nfg import read_nfg
from server_sim.theory.formats.separated import grids_in_text
from server_sim.theory.formats.workbooks import grid_in_workbook
from server_sim.theory.normal_form.game import Game

_TWO_READINGS = _(
    "could be two matrices with decimal commas, or one table of pairs. Write decimals with a "
    "point, or put each pair in brackets"
)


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
        content: JSON, Gambit's .nfg, lrsnash's input, a table as text, or an Excel workbook.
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
        return _game_in_a_table([grid_in_workbook(content)], decimal_mark)
    text, ending = text_of(content), PurePath(name).suffix.lower()
    if ending == ".nfg" or re.match(r"\s*[NE]FG\s+\d", text, re.IGNORECASE):
        return read_nfg(text)
    if ending == ".json" or text.lstrip().startswith("{"):
        return Game.parse(parse_document(content, "game.json", exact=True))
    if re.match(r"\s*<(\?xml|gte|gambit)", text):
        raise InputError.because(
            _("is XML, which is not read. Export it as Gambit’s .nfg, or paste the two matrices")
        )
    grids = grids_in_text(text)
    return matrices.as_lrsnash_writes(text) or _game_in_a_table(grids, decimal_mark)


def _game_in_a_table(grids: Sequence[Grid], decimal_mark: DecimalMark) -> Game:
    """`grids` are ways to split one table. Its cells hold pairs of payoffs, or single ones."""
    blocks = max(map(matrices.matrices_in, grids), key=matrices.count_numbers)
    if matrices.count_numbers(blocks) < 4:
        return game_in(grids[0], decimal_mark)
    of_singles = _attempt(lambda: matrices.game_in_matrices(blocks, decimal_mark))
    of_pairs = _attempt(lambda: game_in(grids[0], decimal_mark))
    is_whole = isinstance(of_singles, Game) and min(of_singles.shape) > 1
    # Two columns of numbers look like one column of pairs, and a decimal comma like a pair.
    if isinstance(of_pairs, Game) and of_pairs.shape[1] > 1:
        found = _TWO_READINGS if is_whole else of_pairs
    elif is_whole or not any("," in cell for each in blocks for row in each.cells for cell in row):
        found = of_singles or matrices.ONE_PAYOFF_ONLY
    else:
        found = of_pairs if isinstance(of_pairs, Phrase) else matrices.ONE_PAYOFF_ONLY
    if isinstance(found, Game):
        return found
    raise InputError.because(found)


def _attempt(read: Callable[[], Game | None]) -> Game | Phrase | None:
    """The game, or why there is none."""
    try:
        return read()
    except InputError as error:
        return error.problems[0].cause
