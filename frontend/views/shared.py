"""What a read-only link shows. Notes, tags and nicknames are never part of it."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.responses import download
from frontend.views import catalog, lessons, logs, runs
from frontend.views.classroom import rooms
from games.catalog.models import Lesson, Reusable, Sequence
from games.classroom.models import Room
from games.experiments import runs as stored_runs
from games.experiments.models import Run
from games.experiments.run_kinds import kind_named
from games.history import services
from games.labels.models import HistoryItem
from games.logs.services import KINDS as OF_LOGS


@never_cache
def page(request: HttpRequest, token: str) -> HttpResponse:
    match services.shared_by(token):
        case Run() as run:
            key = request.GET.get("names", "")
            shows_names = run.kind in OF_LOGS and constant_time_compare(
                key, logs.key_to_names(token)
            )
            response = render(
                request, "pages/run.html", runs.run_context(run) | _for_others(run, shows_names)
            )
        case Room() as room:
            response = rooms.review_page(request, room, {"is_shared": True}, for_others=True)
        case Lesson() as lesson:
            context = lessons.lesson_context(lesson)
            response = render(request, "pages/lesson.html", context | {"is_shared": True})
        case Sequence() as sequence:
            context = lessons.sequence_context(sequence)
            response = render(request, "pages/sequence.html", context | {"is_shared": True})
        case Reusable() as entry:
            response = catalog.shared_entry(request, entry)
        case _:
            raise Http404
    response["X-Robots-Tag"] = "noindex"
    return response


def export(request: HttpRequest, token: str, name: str) -> HttpResponseBase:
    if isinstance(item := services.shared_by(token), Lesson) and name == "lesson.json":
        return lessons.as_file(item)
    if not isinstance(item, HistoryItem):
        raise Http404
    return download(item, name, for_others=True)


@require_POST
def copy(request: HttpRequest, token: str) -> HttpResponse:
    if not isinstance(entry := services.shared_by(token), Reusable):
        raise Http404
    return catalog.copy_of(request, entry)


def _for_others(run: Run, shows_names: bool) -> dict[str, Any]:
    kind, snapshot = kind_named(run.kind), stored_runs.snapshot(run.pk)
    shown = {"is_shared": True, "snapshot": snapshot}
    if kind.for_others and kind.display and not shows_names:
        result = stored_runs.result_for_others(run)
        display = kind.display(stored_runs.parameters_of(run), result)
        snapshot["display"] = display.model_dump(mode="json")
        shown["files"] = list(kind.files) if kind.has_files(result) else []
    return shown
