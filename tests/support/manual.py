"""The manual's examples."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md"))[::-1], *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(language, pages=PAGES):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [block for page in pages for block in pattern.findall(page.read_text(encoding="utf-8"))]


def write_plugin(folder):
    """The file that a reader of the page on extending ends up with."""
    (file := folder / "mine.py").write_text(
        "\n".join(blocks("python", [ROOT / "docs/guides/extending.md"]))
    )
    return file
