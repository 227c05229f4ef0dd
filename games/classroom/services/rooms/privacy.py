"""Who may see a room, and what it remembers of its students."""

from django.contrib.auth.models import User
from django.db import transaction

from games.classroom.models import Answer, Message, Player, Room
from games.classroom.realtime import notify
from games.classroom.services.locking import lock_room
from games.classroom.services.students import seating
from games.core import sql
from games.core.batches import delete_in_batches
from games.core.wal_checkpoint import truncate_wal
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _


def add_co_teacher(room: Room, username: str) -> None:
    if room.is_solo:
        raise RefusedError("solo", _("A game against bots has no co-teachers."))
    if (teacher := teacher_named(username)).pk != room.owner_id:
        room.co_teachers.add(teacher)


def remove_co_teacher(room: Room, username: str) -> None:
    room.co_teachers.remove(*room.co_teachers.filter(username=username.replace("\0", "")))
    notify.room_changed(room.pk)


def anonymise(room_id: int) -> None:
    if (room := Room.objects.get(pk=room_id)).is_in_course:
        cause = _("This room belongs to a course, which knows its students. Anonymise the course.")
        raise RefusedError("in_course", cause)
    forget_everyone(room)


def forget_everyone(room: Room) -> None:
    """The moves stay. Names, ids, personal codes, free text and the link to each browser go."""
    _check_has_ended(room)
    # First, so that a room that says it is anonymised has no free text left.
    delete_in_batches(Message.objects.filter(group__room=room))
    delete_in_batches(Answer.objects.filter(question_set__room=room, choice=None))
    _forget_players(room.pk)


@transaction.atomic
def forget_one(player: Player) -> None:
    """Their moves stay with no name, since the games of their groups rest on them."""
    room = lock_room(player.room_id)
    if not (room.is_closed or player.removed):
        seating.remove(room.pk, player.pk)
    player.messages.all().delete()
    player.answers.all().delete()
    room.players.filter(pk=player.pk).update(
        nickname=f"#{room.players.filter(pk__lte=player.pk).count()}",
        visitor=f"gone {player.pk}",
        personal_code="",
        student_id="",
        consents=None if player.consents is None else False,
    )
    notify.players_changed([player])
    notify.room_changed(room.pk)


def _check_has_ended(room: Room) -> None:
    if room.status != Room.Status.ENDED or room.is_solo:
        raise RefusedError("playing", _("Only a class whose room is closed can be anonymised."))


@transaction.atomic
def _forget_players(room_id: int) -> None:
    _check_has_ended(room := lock_room(room_id))
    players = list(room.players.all())
    for number, player in enumerate(players, start=1):
        # No browser has such a token.
        player.nickname, player.visitor = f"#{number}", f"gone {player.pk}"
        sql.update(player, "nickname", "visitor")
    room.players.update(personal_code="", student_id="")
    Room.objects.filter(pk=room_id).update(is_anonymised=True, is_closed=True)
    notify.players_changed(players)
    notify.room_changed(room_id)
    transaction.on_commit(truncate_wal, robust=True)


def teacher_named(username: str) -> User:
    typed = username.strip().replace("\0", "")
    active = User.objects.filter(is_active=True)
    found = active.filter(username=typed).first() or active.filter(username__iexact=typed).first()
    if found is None:
        raise RefusedError("no_teacher", _("No teacher has the username “%(name)s”.", name=typed))
    return found
