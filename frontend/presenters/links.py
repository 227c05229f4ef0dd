"""Addresses that are handed to other people."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import segno
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from games.accounts.models import Owned
from games.catalog.entries import kind_of
from games.catalog.models import Lesson, Reusable, Sequence
from games.classroom.models import Room
from games.courses.models import Activity, Course, Student
from games.embedded import phone_access
from games.labels.models import HistoryItem


def site_address(request: HttpRequest) -> str:
    """Without any prefix, since `reverse` brings that."""
    chosen: str = settings.PUBLIC_ORIGIN or phone_access.url()
    return chosen or request.build_absolute_uri("/").rstrip("/")


def join_link(request: HttpRequest, room: Room) -> str | None:
    return site_address(request) + reverse("join", args=[room.code]) if room.code else None


def share_link(request: HttpRequest, item: Owned) -> str | None:
    token = item.share_token
    return site_address(request) + reverse("shared", args=[token]) if token else None


def link_to_machine(request: HttpRequest, token: str) -> str | None:
    return site_address(request) + reverse("machine", args=[token]) if token else None


def page_of(item: HistoryItem) -> str:
    if isinstance(item, Course):
        return reverse("course", args=[item.uid])
    return reverse("console" if isinstance(item, Room) else "run", args=[item.uid])


def page_of_activity(activity: Activity) -> str:
    """For a teacher."""
    return page_of(activity.room) if activity.room else reverse("assignment", args=[activity.uid])


def enrol_link(request: HttpRequest, course: Course) -> str:
    return site_address(request) + reverse("enrol", args=[course.code])


def personal_link(request: HttpRequest, student: Student) -> str:
    return site_address(request) + reverse("personal-link", args=[student.personal_code])


def page_of_entry(entry: Reusable) -> str:
    if isinstance(entry, Lesson | Sequence):
        return reverse(str(entry._meta.model_name), args=[entry.uid])
    return reverse("entry", args=[kind_of(type(entry)), entry.uid])


def invitation(request: HttpRequest, link: str, only_in_the_qr_code: str = "") -> dict[str, object]:
    """For `components/invitation.html`."""
    site = site_address(request)
    return {
        "site": site.removeprefix("http://") + reverse("home").rstrip("/"),
        "link": link,
        "qr": segno.make_qr(link + only_in_the_qr_code).svg_data_uri(
            border=3, light="white", omitsize=True
        ),
        "only_this_computer": is_for_this_computer(site),
    }


def is_for_this_computer(link: str) -> bool:
    host = urlsplit(link).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
