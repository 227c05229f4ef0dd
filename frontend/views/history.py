from django.db.models import Count, Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from frontend.views.responses import page_of
from frontend.visitors import visitor_of
from games.classroom import seating
from games.classroom.models import Room
from games.experiments.models import Run


@never_cache
def games(request: HttpRequest) -> HttpResponse:
    visitor = visitor_of(request)
    rooms = (
        Room.objects.annotate(
            is_owned=Exists(Room.objects.filter(visitor.owns(), pk=OuterRef("pk"))),
            headcount=Count("players", filter=Q(players__removed=False)),
        )
        .filter(visitor.owns() | Q(pk__in=seating.rooms_played_by(visitor)))
        .defer("rules", "story")
        .order_by("-created_at")
    )
    return render(request, "pages/history_games.html", {"page": page_of(rooms, request)})


@never_cache
def simulations(request: HttpRequest) -> HttpResponse:
    runs = Run.objects.filter(visitor_of(request).owns())
    return render(request, "pages/history_runs.html", {"page": page_of(runs, request)})
