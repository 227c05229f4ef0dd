"""How well each student played, for a teacher who has chosen to grade it."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from django.db.models import F

from games.classroom.models import Seat
from games.courses.models import Activity


def game_shares(activities: list[Activity]) -> tuple[dict[int, float], dict[int, float]]:
    """From 0 to 1: by player for the classes, and by attempt for the homework.

    A game's share is the student's points over the most that anyone got in the same role of the
    same lesson. Those of several games are averaged.
    """
    if not activities:
        return {}, {}
    seats = Seat.objects.filter(group__part__ended_at__isnull=False).order_by()
    in_class = seats.filter(player__attendance__activity__in=activities).values_list(
        "player", "score", "group__part", "group__treatment", "role"
    )
    at_home = seats.filter(player__game__attempt__assignment__in=activities).values_list(
        F("player__game__attempt"),
        "score",
        *(f"player__game__{key}" for key in ("attempt__assignment", "task", "treatment")),
    )
    return _shares(in_class), _shares(at_home)


def _shares(games: Iterable[Any]) -> dict[int, float]:
    """Each game is whose it was, its score, and then what makes it comparable with others."""
    games = [(who, score, tuple(kind)) for who, score, *kind in games]
    best: dict[object, float] = defaultdict(float)
    for _who, score, kind in games:
        best[kind] = max(best[kind], score)
    shares = defaultdict(list)
    for who, score, kind in games:
        shares[who].append(max(0.0, score) / best[kind] if best[kind] else 1.0)
    return {who: fmean(own) for who, own in shares.items()}
