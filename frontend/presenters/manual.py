"""The manual's Markdown as pages of the site, so that help needs no network."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify

_PACKAGE = Path(__file__).parents[1]
# A wheel has its own copy of a checkout's `docs`.
FOLDER = _PACKAGE / "docs" if (_PACKAGE / "docs").exists() else _PACKAGE.parent / "docs"
CONTENTS = "README"

# The page of the manual for each page of the site, by the start of its address. The longest wins.
HELP_BY_PATH = {
    "/account/": "guides/accounts",
    "/assignments/": "guides/courses#homework",
    "/catalog/": "guides/sandbox#the-catalog",
    "/check/": "guides/phones",
    "/courses/": "guides/courses",
    "/imports/": "guides/history",
    "/labs/": "guides/labs",
    "/labs/acela/": "explanations/acela",
    "/labs/clasp/": "explanations/clasp",
    "/labs/decima/": "explanations/decima",
    "/labs/scoring/": "explanations/learning-to-score",
    "/learn/": "guides/for-students",
    "/lessons/": "reference/lessons",
    "/logs/": "tutorials/choosing-a-rule",
    "/lti/": "guides/canvas-and-moodle",
    "/machines/": "guides/watching-a-server",
    "/rehearsal/": "guides/phones#rehearsing",
    "/rooms/": "guides/running-a-class",
    "/run-a-server/": "tutorials/choosing-a-rule",
    "/runs/": "guides/history",
    "/sandbox/": "guides/sandbox",
    "/sequences/": "guides/own-lessons#sequences",
    "/sign-in/": "guides/accounts",
    "/solver/": "guides/solver",
    "/status/": "guides/hosting#watching-it",
    "/teach/": "tutorials/first-class",
    "/teachers/": "guides/accounts",
}
# Pages that have more particular help than their address gives.
HELP_BY_ROUTE = {
    "debrief": "explanations/the-debrief",
    "gradebook": "guides/courses#the-gradebook",
    "history": "guides/history",
    "log": "guides/choosing-a-rule",
    "new-room": "tutorials/first-class",
    "students": "guides/courses#students",
}


@dataclass(frozen=True)
class ManualPage:
    title: str
    html: SafeString
    # The anchor and the title of each of its main parts.
    parts: list[tuple[str, str]]


def help_for(path: str, route: str | None) -> str:
    start = max(filter(path.startswith, HELP_BY_PATH), key=len, default="")
    return HELP_BY_ROUTE.get(route or "") or HELP_BY_PATH.get(start, "")


@cache
def files() -> dict[str, Path]:
    """Each page and picture, by its address under `/help/`. Nothing else is ever read."""
    found = (each for each in FOLDER.rglob("*") if each.suffix in (".md", ".png", ".gif"))
    return {each.relative_to(FOLDER).as_posix().removesuffix(".md"): each for each in found}


def rendered(file: Path) -> ManualPage:
    from markdown_it import MarkdownIt  # Every page needs this module, and few need that.

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens, headings = markdown.parse(file.read_text(encoding="utf-8")), []
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            title = following.content.replace("`", "")
            token.attrSet("id", slugify(title))
            headings.append((token.tag, slugify(title), title))
        elif token.type in ("table_open", "fence"):
            token.attrSet("tabindex", "0")  # It may scroll sideways.
        for link in token.children or ():
            if link.type == "link_open":
                link.attrSet("href", str(link.attrs["href"]).replace(".md", "", 1))
    html = mark_safe(markdown.renderer.render(tokens, markdown.options, {}))
    parts = [(anchor, title) for tag, anchor, title in headings if tag == "h2"]
    return ManualPage(headings[0][2], html, parts)
