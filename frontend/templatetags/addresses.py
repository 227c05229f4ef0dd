from django import template
from django.http import HttpRequest
from django.urls import reverse

from frontend.presenters import links, manual, navigation
from games.embedded import network
from games.embedded import phone_access as access

register = template.Library()
register.filter(links.is_for_this_computer)
register.filter("holds", navigation.Page.holds)


@register.simple_tag(takes_context=True)
def sections(context: template.Context) -> list[tuple[navigation.Page, bool]]:
    """The site's parts, each with whether this page lies in it."""
    request: HttpRequest | None = context.get("request")
    return [(part, bool(request and part.holds(request.path))) for part in navigation.SECTIONS]


@register.simple_tag(takes_context=True)
def help_link(context: template.Context) -> str:
    """The page of the manual that is about this page."""
    request: HttpRequest | None = context.get("request")
    if not (request and request.resolver_match):
        return reverse("help")
    return reverse("help") + manual.help_for(request.path_info, request.resolver_match.url_name)


@register.simple_tag
def phone_access_is_a_choice() -> bool:
    return access.current is not None


@register.inclusion_tag("components/phone_access.html", takes_context=True)
def phone_access(context: template.Context) -> dict[str, object]:
    """Says whether phones can reach the server, and offers its administrator the switch."""
    request: HttpRequest = context["request"]
    return {
        "is_a_choice": phone_access_is_a_choice(),
        "may_choose": request.user.is_superuser,
        "url": access.url(),
        "networks": network.networks() if access.current else {},
        "next": request.get_full_path(),
    }
