"""The story that a visitor plays alone."""

from functools import cache
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import get_language, gettext
from django.views.decorators.gzip import gzip_page

from server_sim import story
from server_sim.labs.reporting import rendered


@gzip_page
def chapter(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    """With no `slug`, the page goes on to where this browser left off."""
    slugs = list(story.TITLES)
    shown = slug or slugs[0]
    if shown not in slugs:
        raise Http404
    return render(request, "pages/story.html", chapter_context(shown, resumes=not slug))


def chapter_context(slug: str, *, resumes: bool = False, saved_as: str = "story") -> dict[str, Any]:
    """The browser remembers its place within the chapter under `saved_as`."""
    steps = _steps(slug, get_language())
    return {
        "chapters": [(each, title.render(gettext)) for each, title in story.TITLES.items()],
        "number": list(story.TITLES).index(slug) + 1,
        "title": story.TITLES[slug].render(gettext),
        "chapter": {"slug": slug, "resumes": resumes, "saved_as": saved_as, "steps": steps},
    }


@cache
def _steps(slug: str, _language: str) -> Any:
    return rendered(story.steps_of(slug), gettext)
