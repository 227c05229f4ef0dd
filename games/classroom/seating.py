"""Joining, coming late, coming back and being removed."""

import re
import unicodedata

from django.db import transaction
from django.db.models import Count, Max, Min, QuerySet
from django.utils import timezone

from games.accounts.models import Visitor
from games.classroom import announce, flow, snapshots
from games.classroom.models import Group, Player, Room, Seat
from games.classroom.rooms import end_if_finished, lock_room
from games.classroom.table import Table, lock_tables
from server_sim.errors import RefusedError
from server_sim.play.choices import Role
from server_sim.text import phrase as _

MOST_PLAYERS = 2000
LONGEST_NICKNAME = 24


def room_with_code(typed: str) -> Room:
    """Finds the code however it was typed: `bcd fg`, `BCD-FG`."""
    room = Room.objects.filter(code=re.sub(r"[^A-Z0-9]", "", typed.upper())).first()
    if room is None:
        raise RefusedError("no_room", _("No room has that code. Check it on the teacher’s screen."))
    return room


def player_in(room: Room, visitor: Visitor) -> Player | None:
    return room.players.filter(visitor=visitor.token, removed=False).first()


def rooms_played_by(visitor: Visitor) -> QuerySet[Room]:
    if not visitor.token:
        return Room.objects.none()
    return Room.objects.filter(players__visitor=visitor.token, players__removed=False)


@transaction.atomic
def join(room_id: int, visitor: Visitor, nickname: str) -> Player:
    """A browser that joins twice gets the same player twice."""
    room = lock_room(room_id)
    if player := player_in(room, visitor):
        return player
    if room.status == Room.Status.ENDED:
        raise RefusedError("ended", _("This game has ended."))
    nickname = _tidy(nickname)
    taken = room.players.filter(removed=False).values_list("nickname", flat=True)
    if len(taken) >= MOST_PLAYERS:
        raise RefusedError("full", _("A room holds %(most)s players.", most=MOST_PLAYERS))
    if nickname.casefold() in (name.casefold() for name in taken):
        raise RefusedError("taken", _("Someone here already has that nickname. Pick another."))
    announce.room_changed(room.pk)
    return Player.objects.create(room=room, visitor=visitor.token, nickname=nickname)


def enter(player_id: int) -> snapshots.Json:
    """A browser is showing this player's page: seat the player if need be, and tell all."""
    player = Player.objects.select_related("room").filter(pk=player_id, removed=False).first()
    if player is None:
        return {"type": "removed"}
    if not player.is_online:
        announce.room_changed(player.room_id)
    Player.objects.filter(pk=player_id).update(last_seen=timezone.now())
    if not Seat.objects.filter(player=player).exists():
        _seat_latecomer(player)
    with transaction.atomic():
        tables = lock_tables(Group.of_player(player_id))
        role = tables[0].role_of(player_id) if tables else None
        if role is None:
            return snapshots.for_unseated(player)
        table = tables[0]
        if player.is_away:
            flow.welcome_back(table, role)
            _publish(table)
        return {**snapshots.for_player(table, role), "history": snapshots.history(table, role)}


def is_up_to_date(player_id: int, sequence: int | None) -> bool:
    """`sequence` is None for a browser that has seen only the lobby."""
    if sequence is not None:
        return Group.of_player(player_id).filter(sequence=sequence).exists()
    in_lobby = Player.objects.filter(pk=player_id, removed=False, room__status=Room.Status.LOBBY)
    return in_lobby.exists()


def remove(room_id: int, player_id: int) -> None:
    with transaction.atomic():
        room = lock_room(room_id)
        player = room.players.filter(pk=player_id, removed=False).first()
        if player is None or room.status == Room.Status.ENDED:
            raise RefusedError("wrong_state", _("The room has moved on, so nothing was changed."))
        for table in lock_tables(Group.of_player(player_id)):
            _put_in_seat(table, Role(player.seat.role), None)
        player.removed = True
        player.save(update_fields=["removed"])
        announce.players_changed([player_id])
        announce.room_changed(room_id)
    if room.status == Room.Status.PLAYING:
        end_if_finished(room_id)


@transaction.atomic
def _seat_latecomer(player: Player) -> None:
    """Take over a bot in the fullest group that has one, or else start a group."""
    room = lock_room(player.room_id)
    unseated = room.players.filter(pk=player.pk, removed=False, seat=None).exists()
    if room.status in (Room.Status.LOBBY, Room.Status.ENDED) or not unseated:
        return
    playing = room.groups.filter(finished=False)
    with_bots = playing.annotate(people=Count("seats__player")).filter(people__lt=len(Role))
    if group := with_bots.order_by("-people", "number").first():
        [table] = lock_tables(Group.objects.filter(pk=group.pk))
        _put_in_seat(table, next(role for role in Role if role not in table.players), player)
        return
    # Starting where the slowest group is lets everyone end together.
    first_round = playing.aggregate(first=Min("round_number"))["first"] or 1
    number = (room.groups.aggregate(last=Max("number"))["last"] or 0) + 1
    _publish(flow.open_table(room, number, first_round, {Role.A: player}))


def _put_in_seat(table: Table, role: Role, player: Player | None) -> None:
    seat = table.seats[role]
    seat.player, seat.done_with_round = player, 0
    seat.save(update_fields=["player", "done_with_round"])
    if role == Role.B and table.round.plan:
        table.round.plan = None
        table.round.save(update_fields=["plan"])
    _publish(table)


def _publish(table: Table) -> None:
    flow.settle(table)
    announce.tables_changed([table])


def _tidy(nickname: str) -> str:
    # Format characters reverse or hide text; the joiner stays, since emoji are built with it.
    kept = (
        character
        for character in unicodedata.normalize("NFC", " ".join(nickname.split()))
        if unicodedata.category(character) not in ("Cc", "Cf", "Cs") or character == "\u200d"
    )
    tidy = "".join(kept).strip(" \u200d")
    if not 0 < len(tidy) <= LONGEST_NICKNAME:
        cause = _("A nickname has 1 to %(most)s characters.", most=LONGEST_NICKNAME)
        raise RefusedError("nickname", cause)
    return tidy
