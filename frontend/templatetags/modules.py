from functools import cache

from django import template
from django.templatetags.static import static
from django.utils.html import format_html, format_html_join

from frontend.staticfiles import current_bundle_of, with_its_imports

register = template.Library()


@register.simple_tag
@cache
def module(name: str) -> str:
    """With all that it imports named at once, which saves a phone a round trip for each level."""
    bundle = current_bundle_of(name)
    own, *imported = map(static, [bundle] if bundle else with_its_imports(name))
    links = format_html_join("", '<link rel="modulepreload" href="{}">', zip(imported))
    return format_html('<script type="module" src="{}"></script>{}', own, links)
