"""Deleting a room: it vanishes at once, and its rows then go a few at a time."""

from functools import partial

from django.db import transaction
from django.db.models import CharField, Value
from django.db.models.functions import Cast, Concat

from games.classroom.models import Group, LoggedAction, Message, Move, Player, Room, Round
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
    room.players.update(visitor=Concat(Value("gone "), Cast("pk", CharField())))
    Run.objects.filter(pk__in=room.parts.values("debrief")).delete()
    notify.players_changed(room.players.values_list("pk", flat=True))
    transaction.on_commit(partial(purge, room_id), robust=True)


def purge(room_id: int) -> None:
    """Of a hidden room. If this is cut short, the next clean-up goes on with it."""
    for rows in (
        Message.objects.filter(group__room=room_id),
        Move.objects.filter(round__group__room=room_id),
        Round.objects.filter(group__room=room_id),
        LoggedAction.objects.filter(part__room=room_id),
        Group.objects.filter(room=room_id),
        Player.objects.filter(room=room_id),
    ):
        delete_in_batches(rows)
    Room.objects.filter(pk=room_id).delete()
    truncate_wal()
