from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext

from games.tidy import TidyTable
from server_sim.errors import RefusedError

ROWS_A_PAGE = 25


def reason_for(refusal: RefusedError) -> str:
    return refusal.reason.render(gettext)


def notice(request: HttpRequest, heading: str, text: str, status: int) -> HttpResponse:
    return render(request, "pages/notice.html", {"heading": heading, "text": text}, status=status)


def csv_download(table: TidyTable, name: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{slugify(name, allow_unicode=True)}.csv")
    return HttpResponse(
        table.to_csv(),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


def page_of(rows: QuerySet[Any], request: HttpRequest) -> Page[Any]:
    return Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))
