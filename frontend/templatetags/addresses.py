from django import template
from django.http import HttpRequest

from frontend.presenters import links, navigation

register = template.Library()
register.filter(links.is_for_this_computer)
register.filter("holds", navigation.Page.holds)


@register.simple_tag(takes_context=True)
def sections(context: template.Context) -> list[tuple[navigation.Page, bool]]:
    """The site's parts, each with whether this page lies in it."""
    request: HttpRequest | None = context.get("request")
    return [(part, bool(request and part.holds(request.path))) for part in navigation.SECTIONS]
