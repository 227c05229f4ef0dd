"""Deleting a room: it vanishes at once, and its rows then go a few at a time."""

from functools import partial

from django.db import transaction
from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import Cast, Concat

from games.classroom.models import Answer, Group, LoggedAction, Message, Move, Player, Room, Round
from games.classroom.realtime import notify
from games.classroom.services.locking import lock_room
from games.core.batches import delete_in_batches
from games.core.wal_checkpoint import truncate_wal
from games.experiments.models import Run


@transaction.atomic
def delete_room(room_id: int) -> None:
    room = lock_room(room_id)
    # As everywhere, the groups are locked before their players are written.
    list(room.groups.order_by("pk").select_for_update(no_key=True).values_list("pk"))
    Room.objects.filter(pk=room_id).update(
        is_hidden=True, owner=None, visitor="", code=None, share_token="", status=Room.Status.ENDED
    )
    room.co_teachers.clear()
    release_browsers(room.players.all())
    Run.objects.filter(pk__in=room.parts.values("debrief")).delete()
    transaction.on_commit(partial(purge, room_id), robust=True)


def release_browsers(players: QuerySet[Player]) -> None:
    """No browser has these players afterwards."""
    notify.players_changed(players.only("room"))
    players.update(visitor=Concat(Value("gone "), Cast("pk", CharField())))


def purge(room_id: int) -> None:
    """Of a hidden room. If this is cut short, the next clean-up goes on with it."""
    purge_all(Room.objects.filter(pk=room_id))


def purge_all(rooms: QuerySet[Room]) -> None:
    """Of rooms that nobody can reach any more."""
    for rows in (
        Answer.objects.filter(question_set__room__in=rooms),
        Message.objects.filter(group__room__in=rooms),
        Move.objects.filter(round__group__room__in=rooms),
        Round.objects.filter(group__room__in=rooms),
        LoggedAction.objects.filter(part__room__in=rooms),
        Group.objects.filter(room__in=rooms),
        Player.objects.filter(room__in=rooms),
    ):
        delete_in_batches(rows)
    delete_in_batches(rooms, at_once=10)
    truncate_wal()
