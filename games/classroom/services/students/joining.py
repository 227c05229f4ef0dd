"""Getting into a room, and being known there."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from games.accounts.models import Visitor
from games.classroom import codes
from games.classroom.models import Group, Player, Room
from games.classroom.queries import raw_sql
from games.classroom.realtime import notify
from games.classroom.sanitising import free_nickname, sanitise_line
from games.classroom.services.locking import lock_groups, lock_room
from games.classroom.services.rooms.room_transaction import wrong_state_error
from games.classroom.services.students import seating
from games.core import sql
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _

MAX_PLAYERS = 2000
MAX_STUDENT_ID_LENGTH = 40
# A class that was left paused, or between two lessons, is over all the same.
ABANDONED_AFTER = timedelta(hours=12)


def room_with_code(typed: str) -> Room:
    if not (found := sql.select(Room, code=codes.normalised(typed))):
        cause = _(
            "No room has that code. Check it on the teacher’s screen. If the code is from an "
            "earlier class, the teacher may have deleted that room."
        )
        raise RefusedError("no_room", cause)
    return found[0]


def room_with_id(uid: UUID) -> Room | None:
    return next(iter(sql.select(Room, uid=uid.hex, is_hidden=False)), None)


def player_in(room: Room, visitor: Visitor, *, even_removed: bool = False) -> Player | None:
    own = visitor.token and sql.select(Player, visitor=visitor.token, room_id=room.pk)
    found = sorted(own or (), key=lambda player: (player.removed, -player.pk))
    return found[0] if found and (even_removed or not found[0].removed) else None


def rooms_played_by(visitor: Visitor) -> QuerySet[Room]:
    if not visitor.token:
        return Room.objects.none()
    return Room.objects.filter(players__visitor=visitor.token, players__removed=False)


def check_admits(room: Room) -> None:
    is_left = (
        room.status != Room.Status.LOBBY and timezone.now() - room.controlled_at > ABANDONED_AFTER
    )
    if room.is_closed or is_left:
        raise RefusedError("ended", _("This game has ended. Ask your teacher for a new code."))
    if room.is_locked:
        raise RefusedError("locked", _("The teacher has closed this room to newcomers."))


def check_has_room_for_one_more(players: int) -> None:
    if players >= MAX_PLAYERS:
        raise RefusedError("full", _("A room holds %(most)s players.", most=MAX_PLAYERS))


@transaction.atomic
def join(room_id: int, visitor: Visitor, nickname: str, student_id: str = "") -> Player:
    """A browser that joins twice gets the same player twice. So does a removed student's."""
    room = lock_room(room_id)
    if (earlier := player_in(room, visitor, even_removed=True)) and not earlier.removed:
        return earlier
    check_admits(room)
    student_id = sanitise_line(student_id)[:MAX_STUDENT_ID_LENGTH] if room.asks_student_id else ""
    if earlier and _is_someone_else(earlier, nickname, student_id):
        earlier = None
    others = raw_sql.other_players(room.pk, earlier.pk if earlier else 0)
    check_has_room_for_one_more(sum(not removed for _name, _code, removed in others))
    player = earlier or Player(room=room, visitor=visitor.token)
    player.nickname = free_nickname((name for name, _code, _removed in others), nickname)
    player.student_id = student_id or player.student_id
    player.personal_code = player.personal_code or codes.new_code(
        codes.PERSONAL_CODE_LENGTH, {code for _name, code, _removed in others}.__contains__
    )
    notify.room_changed(room.pk)
    if not earlier:
        return sql.insert(player)
    _let_back_in(player, "nickname", "student_id", "personal_code")
    return player


@transaction.atomic
def rejoin(room_id: int, visitor: Visitor, personal_code: str) -> Player:
    """Moves the player who has this code to this browser. The browser that had them loses them."""
    room, code = lock_room(room_id), codes.normalised(personal_code)
    if (player := room.players.filter(personal_code=code).first() if code else None) is None:
        cause = _(
            "Nobody in this room has that personal code. Your teacher can give you a new one."
        )
        raise RefusedError("wrong_code", cause)
    if (present := player_in(room, visitor)) and present.pk != player.pk:
        cause = _(
            "This browser is already in the room as “%(name)s”. If both entries are yours, ask "
            "your teacher to merge them.",
            name=present.nickname,
        )
        raise RefusedError("already_in", cause)
    if player.removed:
        check_admits(room)
    return move_to_browser(player, visitor.token)


def move_to_browser(player: Player, token: str) -> Player:
    """The room is locked."""
    player.visitor = token
    _let_back_in(player, "visitor")
    notify.players_changed([player])
    notify.room_changed(player.room_id)
    return player


def check_is_not_in_course(room: Room) -> None:
    if room.is_in_course:
        cause = _("This room belongs to a course. Do that on the student’s page in the course.")
        raise RefusedError("in_course", cause)


@transaction.atomic
def hand_over(room_id: int, player_id: int) -> str:
    """Returns a new personal code for the student. Their old code and browser no longer work."""
    room = lock_room(room_id)
    if room.is_anonymised or room.is_solo:
        raise wrong_state_error()
    check_is_not_in_course(room)
    player = seating.find_student(room, player_id)
    lock_groups(Group.of_player(player.pk))
    player.personal_code = codes.new_code(
        codes.PERSONAL_CODE_LENGTH, lambda code: room.players.filter(personal_code=code).exists()
    )
    # No browser has such a token.
    player.visitor = f"handed over {player.pk}"
    player.save(update_fields=["personal_code", "visitor"])
    notify.players_changed([player])
    return player.personal_code


def _is_someone_else(removed: Player, nickname: str, student_id: str) -> bool:
    """A computer may be shared. The nickname or the student id must be the removed student's."""
    known = (removed.nickname, sanitise_line(nickname)), (removed.student_id, student_id)
    return not any(new and new.casefold() == old.casefold() for old, new in known)


def _let_back_in(player: Player, *changed_fields: str) -> None:
    # As everywhere, the group is locked before its player is written.
    lock_groups(Group.of_player(player.pk))
    if player.removed:
        player.removed = False
        seating.give_seat_back(player)
    player.save(update_fields=["removed", *changed_fields])
