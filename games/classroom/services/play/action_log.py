"""Starting a live part, and writing its log. Whoever writes holds the transaction."""

from datetime import timedelta

from django.utils import timezone

from games.classroom.models import OFFLINE_AFTER, Clock, LoggedAction, Move, Part, Seat
from games.classroom.models.live import server_of
from games.classroom.services.locking import lock_clocks
from games.core import sql
from server_sim.live.actions import ActionKind, LiveAction
from server_sim.play.choices import Role

MAX_SECONDS_TO_READ = 60
# Before the first tick, and after a pause or an outage, so that everyone is looking.
COUNTDOWN = timedelta(seconds=3)
MAX_ACTIONS = 200_000


def append(
    clock: Clock,
    server: int,
    user: str,
    action: LiveAction,
    source: Move.Source,
    player_id: int | None = None,
) -> None:
    clock.action_count += 1
    where = {"part_id": clock.part_id, "place": clock.action_count, "server": server}
    who = {"user": user, "source": source, "player_id": player_id}
    sql.insert(LoggedAction(tick=clock.tick, **where, **who, **action.to_json()))
    sql.update(clock, "action_count")


def open_server(part: Part, group: int) -> None:
    """A group's own, or its part of the class's."""
    if (clock := lock_clocks([part.pk]).get(part.pk)) is None:
        assert part.setup.live is not None
        to_read = timedelta(seconds=min(MAX_SECONDS_TO_READ, part.setup.live.seconds / 3))
        clock = sql.insert(Clock(part_id=part.pk, due_at=timezone.now() + to_read))
    opening = LiveAction(kind=ActionKind.OPEN, number=group)
    append(clock, server_of(part, group), Role.LA.value, opening, Move.Source.BOT)


def start_if_all_are_briefed(part: Part) -> None:
    """Cuts the time for reading short, once nobody who is here needs it."""
    now = timezone.now()
    here = Seat.objects.filter(group__part=part, player__last_seen__gt=now - OFFLINE_AFTER)
    if not here.filter(is_briefed=False).exists():
        starts_at = (part.room.paused_at or now) + COUNTDOWN
        Clock.objects.filter(part=part, tick=0, due_at__gt=starts_at).update(due_at=starts_at)
