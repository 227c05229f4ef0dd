"""Responses that views and the API share: notices, downloads, and secrets shown once."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import slugify
from django.utils.translation import gettext

from frontend.slow_requests import COURSE_FILES, FILES, run_in_pool
from games.courses.exports import files
from games.courses.models import Course, Student
from games.history import import_export
from games.labels.models import HistoryItem
from server_sim.errors import RefusedError
from server_sim.policies import Policy

_CONTENT_TYPES = {
    "yaml": "application/yaml",
    "sh": "application/x-sh",
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "nfg": "text/plain; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def reason_for(refusal: RefusedError) -> str:
    return refusal.reason.render(gettext)


def in_words(policies: Iterable[Policy]) -> list[tuple[str, str]]:
    return [(each.title.render(gettext), each.in_words().render(gettext)) for each in policies]


def notice(
    request: HttpRequest, heading: str, text: str, status: int, *, may_delete: bool = False
) -> HttpResponse:
    context = {"heading": heading, "text": text, "may_delete": may_delete}
    return render(request, "pages/notice.html", context, status=status)


def download(item: HistoryItem, name: str, *, for_others: bool = False) -> FileResponse:
    if (
        content := run_in_pool(FILES, import_export.export, item, name, for_others=for_others)
    ) is None:
        raise Http404
    table, ending = name.split(".")
    words = (
        f"{item.title} {item.created_at:%Y-%m-%d} {'' if table == import_export.WHOLE else table}"
    )
    return as_file(content, words, ending)


def as_file(content: bytes, words: str, ending: str) -> FileResponse:
    response = FileResponse(
        BytesIO(content),
        as_attachment=True,
        filename=f"{slugify(words, allow_unicode=True)}.{ending}",
        content_type=_CONTENT_TYPES[ending],
    )
    response["Cache-Control"] = "no-store"
    return response


def download_of_course(course: Course, name: str) -> FileResponse:
    pool = COURSE_FILES if name in files.WITH_EVERY_MOVE else FILES
    return _named(run_in_pool(pool, files.of_course, course, name), course.title, name)


def download_of_student(student: Student, name: str) -> FileResponse:
    return _named(run_in_pool(FILES, files.of_student, student, name), student.name, name)


def _named(content: bytes | None, title: str, name: str) -> FileResponse:
    if content is None:
        raise Http404
    table, ending = name.split(".")
    return as_file(content, f"{title} {'' if table == import_export.WHOLE else table}", ending)


def redirect_within_the_site(wanted: str, otherwise: str) -> HttpResponse:
    """`wanted` comes from the browser, so it is followed only if it is a path of ours."""
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    return redirect(wanted if is_ours else otherwise)


def redirect_showing(request: HttpRequest, page: str, **shown: str) -> HttpResponse:
    request.session[f"shown once on {page}"] = shown
    return redirect(page)


def take_shown(request: HttpRequest, page: str) -> dict[str, Any]:
    return dict(request.session.pop(f"shown once on {page}", {}))
