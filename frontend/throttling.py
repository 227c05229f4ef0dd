"""Throttling of wrong room codes, personal codes and passwords.

A whole class may share one address, so a browser that is known to have the code still gets in.
"""

import secrets
from collections.abc import Callable
from typing import TypeVar

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac

from frontend.visitors import address_of, visitor_of
from games.accounts.rate_limits import RateLimit, in_cache
from games.classroom import codes
from games.classroom.models import Room
from games.classroom.services.students import joining
from games.courses.models import Course, Student
from games.courses.services import roster
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _

WRONG_CODES = RateLimit("codes", most=100, seconds=600)
WRONG_PERSONAL_CODES = RateLimit("personal-codes", most=10, seconds=600)
WRONG_PERSONAL_CODES_BY_ADDRESS = RateLimit("personal-codes-by-address", most=100, seconds=600)
# These codes are long, so the limit can be far above a whole hall's mistakes.
WRONG_COURSE_CODES = RateLimit("course-codes", most=1000, seconds=600)
SECONDS_VOUCHED_FOR = 12 * 3600

WRONG_PASSWORDS = RateLimit("passwords", most=10, seconds=300)
WRONG_PASSWORDS_BY_ADDRESS = RateLimit("passwords-by-address", most=50, seconds=300)
WRONG_PASSWORDS_BY_NAME = RateLimit("passwords-by-name", most=30, seconds=300)
_KNOWN_BROWSER = "server_sim_known"

_Found = TypeVar("_Found")


def room_with_code(request: HttpRequest, typed: str) -> Room:
    """An address that has guessed too often gets only into rooms whose code it is known to have."""
    address = address_of(request)
    is_held_back = WRONG_CODES.is_spent(address)
    try:
        room = joining.room_with_code(typed)
        if not is_held_back or _has_the_code(request, room):
            remember_code_is_known(request, room)
            return room
    except RefusedError:
        if not is_held_back:
            WRONG_CODES.spend(address)
            raise
    cause = _("Too many wrong codes came from this network. Check the code, or scan the QR code.")
    raise RefusedError("too_fast", cause)


def rejoin(request: HttpRequest, room: Room, personal_code: str) -> None:
    """Wrong personal codes are counted for the browser, and for its address in this room."""
    visitor = visitor_of(request)
    counts = [
        (WRONG_PERSONAL_CODES, visitor.token),
        (WRONG_PERSONAL_CODES_BY_ADDRESS, f"{room.uid} {visitor.address}"),
    ]
    if any(rate.is_spent(who) for rate, who in counts):
        cause = _(
            "Too many wrong codes have been tried. Join under a new nickname, and ask your "
            "teacher to merge your two entries."
        )
        raise RefusedError("too_fast", cause)
    try:
        joining.rejoin(room.pk, visitor, personal_code)
    except RefusedError:
        for rate, who in counts:
            rate.spend(who)
        raise


def course_with_code(request: HttpRequest, typed: str) -> Course:
    def find() -> Course:
        listed = Course.objects.filter(is_hidden=False, code=codes.normalised(typed))
        if (course := listed.first()) is None:
            raise RefusedError("no_course", _("No course has that code. Ask your teacher for it."))
        return course

    return _counting_mistakes(request, find)


def student_with_code(request: HttpRequest, typed: str) -> Student:
    return _counting_mistakes(request, lambda: roster.student_with_code(typed))


def enrol(
    request: HttpRequest, course: Course, name: str, typed_id: str, *, is_sure: bool
) -> Student:
    """A browser cannot try id after id until it finds an entry that is free."""
    browser = visitor_of(request).token
    if WRONG_PERSONAL_CODES.is_spent(browser):
        raise _too_many_mistakes()
    try:
        return _counting_mistakes(
            request, lambda: roster.enrol(course.pk, name, typed_id, is_sure=is_sure)
        )
    except RefusedError:
        WRONG_PERSONAL_CODES.spend(browser)
        raise


def _counting_mistakes(request: HttpRequest, find: Callable[[], _Found]) -> _Found:
    if WRONG_COURSE_CODES.is_spent(address_of(request)):
        raise _too_many_mistakes()
    try:
        return find()
    except RefusedError:
        WRONG_COURSE_CODES.spend(address_of(request))
        raise


def _too_many_mistakes() -> RefusedError:
    return RefusedError("too_fast", _("Too many wrong tries. Wait ten minutes, and try again."))


def remember_code_is_known(request: HttpRequest, room: Room) -> None:
    in_cache(lambda cache: cache.set(_vouched(request, room), True, SECONDS_VOUCHED_FOR))


def join_key(room: Room) -> str:
    return salted_hmac("join", str(room.uid), algorithm="sha256").hexdigest()[:10]


def password_rate_limits(request: HttpRequest, username: str) -> list[tuple[RateLimit, str]]:
    """A browser in which this teacher has signed in before is counted by itself."""
    if known := request.get_signed_cookie(_KNOWN_BROWSER, "", salt=username):
        return [(WRONG_PASSWORDS, known)]
    address = address_of(request)
    return [
        (WRONG_PASSWORDS, f"{address} {username}"),
        (WRONG_PASSWORDS_BY_ADDRESS, address),
        (WRONG_PASSWORDS_BY_NAME, username),
    ]


def remember_browser(response: HttpResponse, username: str) -> None:
    response.set_signed_cookie(
        _KNOWN_BROWSER,
        secrets.token_hex(8),
        salt=username,
        max_age=365 * 24 * 3600,
        path=settings.SESSION_COOKIE_PATH,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )


def _has_the_code(request: HttpRequest, room: Room) -> bool:
    return bool(
        in_cache(lambda cache: cache.get(_vouched(request, room)))
        or constant_time_compare(request.GET.get("key", ""), join_key(room))
        or joining.player_in(room, visitor_of(request))
    )


def _vouched(request: HttpRequest, room: Room) -> str:
    return f"vouched:{room.uid}:{address_of(request)}"
