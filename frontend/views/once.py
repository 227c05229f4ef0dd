"""Showing a secret once, after a redirect, so that a reload does not make another."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect


def redirect_showing(request: HttpRequest, page: str, **shown: str) -> HttpResponse:
    request.session[f"shown once on {page}"] = shown
    return redirect(page)


def take_shown(request: HttpRequest, page: str) -> dict[str, Any]:
    return dict(request.session.pop(f"shown once on {page}", {}))
