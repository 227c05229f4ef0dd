"""A table as text: CSV, or pasted from a spreadsheet, Markdown, LaTeX or a page."""

import re

from server_sim.errors import InputError
from server_sim.text import phrase as _
from server_sim.theory.formats.grids import MOST_COLUMNS, MOST_ROWS, Grid, count_payoffs, too_large

MOST_CHARACTERS = 100_000

_SEPARATORS = (r"\t", r"\|", "&", ";", ",", "  +", "(?<![,; ]) +")
_LATEX = re.compile(r"\\begin\{\w+\}(\{[^{}]*\})?|\\end\{\w+\}|\\hline|\\\[|\\\]")


def grid_in_text(text: str) -> Grid:
    """Split at whichever separator makes the most cells look like payoffs."""
    if len(text) > MOST_CHARACTERS:
        raise InputError.because(_("is longer than %(most)s characters", most=MOST_CHARACTERS))
    if "&" in text and "\\\\" in text:
        text = re.sub(r"\\\\[ \t]*\n?", "\n", _LATEX.sub("", text))
        text = (
            text.replace("\\backslash", "/").replace("\\inf ", "inf ").replace("\\inf\n", "inf\n")
        )
    lines = ["" if _is_rule(line) else line for line in text.rstrip().split("\n")]
    if len(lines) > MOST_ROWS:
        raise too_large()
    grids = (_split("\n".join(lines), separator) for separator in _SEPARATORS)
    grid = max(grids, key=count_payoffs)
    if any(any(row[MOST_COLUMNS:]) for row in grid):
        raise too_large()
    return grid


def _is_rule(line: str) -> bool:
    return line.startswith("sep=") or (not line.strip("-=:+| \t") and "--" in line)


def _split(text: str, separator: str) -> Grid:
    """As the csv module would, if it also kept what is in brackets together."""
    quoted = r' *"(?P<quoted>(?:[^"]|""){0,400}+)"(?: *?(?=' + separator + r"|\n|\Z))"
    plain = r"(?P<plain>(?:\([^()\n]{0,200}\)|\[[^][\n]{0,200}\]|(?!" + separator + r").)*+)"
    rows: list[list[str]] = [[]]
    for found in re.finditer(f"(?:{quoted}|{plain})(?P<end>{separator}|\n|\\Z)", text):
        cell = found["plain"] if found["quoted"] is None else found["quoted"].replace('""', '"')
        rows[-1].append(cell.strip())
        if found["end"] == "\n":
            rows.append([])
    if " " in separator:
        # Spaces at the start of a line only align it.
        return [[cell for cell in row if cell] for row in rows]
    return rows
