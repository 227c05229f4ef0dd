import posixpath
import re
from functools import cache
from pathlib import Path

from django import template
from django.templatetags.static import static
from django.utils.html import format_html, format_html_join

register = template.Library()

_SOURCES = Path(__file__).parents[1] / "static"
_IMPORT = re.compile(r'from "(\.[^"]+)"')


@register.simple_tag
@cache
def module(name: str) -> str:
    """With all that it imports named at once, which saves a phone a round trip for each level."""
    names = [name]
    for importer in names:
        for found in _IMPORT.findall((_SOURCES / importer).read_text(encoding="utf-8")):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(importer), found))
            names += [imported] * (imported not in names)
    links = format_html_join(
        "", '<link rel="modulepreload" href="{}">', zip(map(static, names[1:]))
    )
    return format_html('<script type="module" src="{}"></script>{}', static(name), links)
