from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from frontend.presenters import links

register = template.Library()
register.filter(links.is_for_this_computer)


@register.simple_tag(takes_context=True)
def section(context: template.Context, route: str) -> str:
    """The attributes of a link that is marked on the pages below its address."""
    request: HttpRequest | None = context.get("request")
    address = reverse(route)
    is_here = request and request.path.startswith(address)
    return format_html('href="{}" aria-current="{}"', address, "true" if is_here else "false")
