"""A table as text: CSV, or pasted from a spreadsheet, Markdown, LaTeX or a page."""

import re
from itertools import takewhile

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.theory.formats.cells import is_numeric, looks_like_payoffs
from server_sim.theory.formats.grids import MAX_COLUMNS, MAX_ROWS, Grid, too_large

MAX_CHARACTERS = 100_000

# Not within a cell such as “3, 2”, or a corner such as “A \ B”.
_ONE_SPACE = r"(?<![,; \\])(?> +)(?!\\ )"
_SEPARATORS = (r"\t", r"\|", "&", ";", "  +", ",", _ONE_SPACE)
_LATEX = re.compile(
    r"\\begin\{\w+\}(\{[^{}]*\})?|\\(end|cline)\{[\w-]+\}|\\(hline|(top|mid|bottom)rule|[][])"
)


def grids_in_text(text: str) -> list[Grid]:
    """Split at each separator. The first makes the most cells look like pairs of payoffs."""
    if len(text) > MAX_CHARACTERS:
        raise InputError.because(_("is longer than %(most)s characters", most=MAX_CHARACTERS))
    if "&" in text and "\\\\" in text:
        text = re.sub(r"\\\\[ \t]*\n?", "\n", _LATEX.sub("", text))
        text = (
            text.replace("\\backslash", "/").replace("\\inf ", "inf ").replace("\\inf\n", "inf\n")
        )
    lines = ["" if _is_rule(line) else line for line in text.rstrip().split("\n")]
    if len(lines) > MAX_ROWS:
        raise too_large()
    grids = (_split("\n".join(lines), separator) for separator in _SEPARATORS)
    ranked = sorted(grids, key=_fit, reverse=True)
    if any(any(row[MAX_COLUMNS:]) for row in ranked[0]):
        raise too_large()
    return ranked


def _fit(grid: Grid) -> tuple[int, int, int]:
    """A wrong separator pairs the halves of neighbouring cells, and leaves a number over."""
    pairs = leftovers = 0
    for row in grid:
        in_row = sum(map(looks_like_payoffs, row))
        pairs += in_row
        leftovers += bool(in_row) and is_numeric(row[-1]) and not looks_like_payoffs(row[-1])
    # One that is only the last character of a label leaves the real one in front of the payoffs.
    strays = sum(cell.startswith(",") and looks_like_payoffs(cell) for row in grid for cell in row)
    return pairs - leftovers, -leftovers, -strays


def _is_rule(line: str) -> bool:
    return line.startswith("sep=") or (not line.strip("-=:+| \t") and "--" in line)


def _split(text: str, separator: str) -> Grid:
    """As the csv module would, if it also kept what is in brackets together."""
    # Atomic groups, because possessive quantifiers match too much before Python 3.11.5.
    quoted = r' *"(?P<quoted>(?>(?:[^"]|""){0,400}))"(?: *?(?=' + separator + r"|\n|\Z))"
    plain = r"(?P<plain>(?>(?:\([^()\n]{0,200}\)|\[[^][\n]{0,200}\]|(?!" + separator + r").)*))"
    rows: list[list[str]] = [[]]
    for found in re.finditer(f"(?:{quoted}|{plain})(?P<end>{separator}|\n|\\Z)", text):
        cell = found["plain"] if found["quoted"] is None else found["quoted"].replace('""', '"')
        rows[-1].append(cell.strip())
        if found["end"] == "\n":
            rows.append([])
    if " " in separator:
        # Spaces at the start of a line only align it.
        rows = [[cell for cell in row if cell] for row in rows]
    return list(map(_with_one_label, rows)) if separator == _ONE_SPACE else rows


def _with_one_label(row: list[str]) -> list[str]:
    words = len(list(takewhile(lambda cell: not re.search(r"[\d(,;]", cell), row)))
    is_label = words > 1 and any(map(looks_like_payoffs, row[words : words + 1]))
    return [" ".join(row[:words]), *row[words:]] if is_label else row
