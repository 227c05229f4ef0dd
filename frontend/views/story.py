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
    number = slugs.index(shown) + 1
    context = {
        "chapters": [(each, title.render(gettext)) for each, title in story.TITLES.items()],
        "number": number,
        "title": story.TITLES[shown].render(gettext),
        "chapter": {"slug": shown, "resumes": not slug, "steps": _steps(shown, get_language())},
    }
    return render(request, "pages/story.html", context)


@cache
def _steps(slug: str, _language: str) -> Any:
    return rendered(story.steps_of(slug), gettext)
