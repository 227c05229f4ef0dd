"""Responses that views and the API share: notices, downloads, and secrets shown once."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.utils.translation import gettext

from frontend.slow_requests import FILES, run_in_pool
from games.history import import_export
from games.labels.models import HistoryItem
from server_sim.errors import RefusedError
from server_sim.policies import Policy

_CONTENT_TYPES = {
    "yaml": "application/yaml",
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
    response = FileResponse(
        BytesIO(content),
        as_attachment=True,
        filename=f"{slugify(words, allow_unicode=True)}.{ending}",
        content_type=_CONTENT_TYPES[ending],
    )
    response["Cache-Control"] = "no-store"
    return response


def redirect_showing(request: HttpRequest, page: str, **shown: str) -> HttpResponse:
    request.session[f"shown once on {page}"] = shown
    return redirect(page)


def take_shown(request: HttpRequest, page: str) -> dict[str, Any]:
    return dict(request.session.pop(f"shown once on {page}", {}))
