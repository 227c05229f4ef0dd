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

_YEAR = 365 * 24 * 3600
_catalogue = JavaScriptCatalog.as_view(packages=["frontend"])


@cache
def _fingerprint() -> str:
    files = sorted((Path(__file__).parents[1] / "locale").rglob("djangojs.mo"))
    return sha256(b"".join(each.read_bytes() for each in files)).hexdigest()[:12]


def for_templates(request: HttpRequest) -> dict[str, Any]:
    query = f"language={translation.get_language()}&v={_fingerprint()}"
    return {"languages": settings.LANGUAGES, "scripts_words": f"{reverse('translations')}?{query}"}


@gzip_page
def scripts_words(request: HttpRequest) -> HttpResponse:
    """Its address names the language and the release, so a browser fetches it once."""
    asked = request.GET.get("language")
    is_named = asked in dict(settings.LANGUAGES)
    with translation.override(asked if is_named else translation.get_language()):
        response: Any = _catalogue(request)
    if is_named and request.GET.get("v") == _fingerprint():
        patch_cache_control(response, max_age=_YEAR, immutable=True)
    return response  # type: ignore[no-any-return]
