"""The lists of past rooms and runs, and importing an export."""

from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend import uploads
from frontend.forms.history import FileForm
from frontend.presenters.links import page_of
from frontend.responses import reason_for
from frontend.visitors import remembered_visitor, visitor_of
from games.classroom.models import Room, Seat
from games.classroom.services.students import joining
from games.experiments.models import Run
from games.experiments.run_kinds import kind_named, kind_names
from games.history import import_export, import_queue, services
from server_sim import InputError
from server_sim.errors import RefusedError

ROWS_A_PAGE = 25
MAX_JOINED_SHOWN = 10
SECONDS_BEFORE_A_PROGRESS_PAGE = 3


@never_cache
def games(request: HttpRequest) -> HttpResponse:
    visitor = visitor_of(request)
    headcount = Count("players", filter=Q(players__removed=False))
    rooms = Room.open_to(visitor).select_related("owner")
    context = _listing(request, rooms, rooms.annotate(headcount=headcount).order_by("-created_at"))
    solo = [room for room in context["page"] if room.is_solo]
    seats = Seat.objects.filter(group__room__in=solo, player__isnull=False).select_related("group")
    seat_in = {seat.group.room_id: seat for seat in seats}
    context["rows"] = [(room, seat_in.get(room.pk)) for room in context["page"]]
    # A room's note and tags are its teacher's, so the rooms one has joined are not searched.
    joined = joining.rooms_played_by(visitor).exclude(code=None)[:MAX_JOINED_SHOWN]
    context |= {"statuses": Room.Status.choices, "joined": joined}
    context["has_runs"] = Run.open_to(visitor).exists()
    return render(request, "pages/history_games.html", context)


@never_cache
def simulations(request: HttpRequest) -> HttpResponse:
    runs = Run.objects.filter(visitor_of(request).owns())
    kinds = {name: kind_named(name).title.render(_) for name in kind_names()}
    context = _listing(request, runs, runs)
    context |= {"statuses": Run.Status.choices, "kinds": kinds}
    context["can_compare"] = runs.filter(kind="simulation", status=Run.Status.DONE).count() > 1
    return render(request, "pages/history_runs.html", context)


def import_file(request: HttpRequest) -> HttpResponse:
    form = FileForm(
        request.FILES if request.method == "POST" else None,
        _("JSON export"),
        _("Of a game, a course or a run, from this or another installation."),
        import_export.largest_import(visitor_of(request)),
    )
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            upload = import_queue.start(remembered_visitor(request), file.name, file)
            item = uploads.wait_if_there_is_room(upload, SECONDS_BEFORE_A_PROGRESS_PAGE)
        except InputError as error:
            form.show(error)
        else:
            return redirect(page_of(item)) if item else redirect("importing", upload.uid)
    return render(request, "pages/import.html", {"form": form})


@never_cache
def importing(request: HttpRequest, uid: str) -> HttpResponse:
    upload = get_object_or_404(import_queue.uploads_of(visitor_of(request)), uid=uid)
    try:
        if item := import_queue.outcome(upload):
            return redirect(page_of(item))
    except InputError as error:
        problems = [f"{upload.name}: {problem.render(_)}" for problem in error.problems]
    except RefusedError as refusal:
        problems = [reason_for(refusal)]
    else:
        problems = []
    return render(request, "pages/importing.html", {"upload": upload, "problems": problems})


def _listing(request: HttpRequest, own: QuerySet[Any], shown: QuerySet[Any]) -> dict[str, Any]:
    asked = services.Search.model_validate(request.GET.dict())
    return {
        "asked": asked,
        "days_kept": settings.KEEP_VISITORS_DAYS,
        "is_filtered": asked != services.Search(),
        "tags": services.tags_in(own),
        "page": Paginator(services.search(shown, asked), ROWS_A_PAGE).get_page(
            request.GET.get("page")
        ),
    }
