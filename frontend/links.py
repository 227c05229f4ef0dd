"""Addresses that are handed to other people."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from games.accounts.models import Owned
from games.classroom.models import Room
from games.history.kept import Kept


def site_address(request: HttpRequest) -> str:
    return str(settings.PUBLIC_URL) or request.build_absolute_uri("/").rstrip("/")


def join_link(request: HttpRequest, room: Room) -> str | None:
    return site_address(request) + reverse("join", args=[room.code]) if room.code else None


def share_link(request: HttpRequest, item: Owned) -> str | None:
    token = item.share_token
    return site_address(request) + reverse("shared", args=[token]) if token else None


def page_of(item: Kept) -> str:
    return reverse("console" if isinstance(item, Room) else "run", args=[item.uid])
