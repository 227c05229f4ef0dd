"""Each person's language, and the scripts' words in it."""

from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import translation
from django.utils.cache import patch_cache_control
from django.views.decorators.gzip import gzip_page
from django.views.i18n import JavaScriptCatalog

from frontend.staticfiles import source_of, with_its_imports

_YEAR = 365 * 24 * 3600
# A student on the way to a game gets only the words of these. A live lesson fetches the rest.
_STUDENTS_PAGES = ("home", "join", "play")
_STUDENTS_SCRIPTS = (
    "commons/site.js",
    "commons/home.js",
    "commons/play/page.js",
    "commons/game/plots.js",
)


class _Catalogue(JavaScriptCatalog):
    packages = ["frontend"]

    def get_catalog(self) -> dict[str, Any]:
        words = super().get_catalog()
        if "student" not in self.request.GET:
            return words
        source = _students_source()
        return {english: own for english, own in words.items() if f'"{english}"' in source}


@cache
def _students_source() -> str:
    names = {name for script in _STUDENTS_SCRIPTS for name in with_its_imports(script)}
    return "".join(map(source_of, sorted(names)))


@cache
def _fingerprint() -> str:
    files = sorted((Path(__file__).parents[1] / "locale").rglob("djangojs.mo"))
    content = b"".join(each.read_bytes() for each in files) + _students_source().encode()
    return sha256(content).hexdigest()[:12]


def for_templates(request: HttpRequest) -> dict[str, Any]:
    query = f"language={translation.get_language()}&v={_fingerprint()}"
    all_words = f"{reverse('translations')}?{query}"
    is_students = request.resolver_match and request.resolver_match.url_name in _STUDENTS_PAGES
    return {
        "languages": settings.LANGUAGES,
        "scripts_words": all_words + "&student" * bool(is_students),
        "all_scripts_words": all_words,
    }


@gzip_page
def javascript_catalog(request: HttpRequest) -> HttpResponse:
    """Its address names the language and the release, so a browser fetches it once."""
    asked = request.GET.get("language")
    is_named = asked in dict(settings.LANGUAGES)
    with translation.override(asked if is_named else translation.get_language()):
        response: Any = _Catalogue.as_view()(request)
    if is_named and request.GET.get("v") == _fingerprint():
        patch_cache_control(response, max_age=_YEAR, immutable=True)
    return response  # type: ignore[no-any-return]
