"""Coming late, getting more time, being removed and getting one's seat back."""

from collections import Counter

from django.db import transaction
from django.db.models import Max, Min

from games.classroom import announce, flow, pace, timers
from games.classroom.changing import lock_room, moved_on
from games.classroom.loading import lock_tables
from games.classroom.models import NO_ROUND, Group, Player, Room, Seat
from games.classroom.table import Table
from games.classroom.typed import free_nickname


@transaction.atomic
def change(
    room_id: int, player_id: int, *, nickname: str | None = None, time_factor: int | None = None
) -> None:
    room = lock_room(room_id)
    player = find_player(room, player_id)
    # As everywhere, the group is locked before its player is written.
    tables = lock_tables(Group.of_player(player_id))
    seat = tables[0].seat_of(player_id) if tables else None
    player = tables[0].players[seat] if seat else player
    before = timers.factors(tables[0]) if tables else {}
    if nickname not in (None, player.nickname):
        others = room.players.exclude(pk=player_id)
        player.nickname = free_nickname(others.values_list("nickname", flat=True), str(nickname))
    player.time_factor = player.time_factor if time_factor is None else time_factor
    player.save(update_fields=["nickname", "time_factor"])
    for table in tables:
        timers.rescale(table, before)
        _publish(table)
    announce.players_changed([player_id])
    announce.room_changed(room_id)


def set_double_time(player_id: int, is_wanted: bool) -> None:
    """A student's own choice. Any longer time is the teacher's to give and to take."""
    player = Player.objects.get(pk=player_id)
    if player.time_factor in (Player.Time.USUAL, Player.Time.DOUBLE):
        change(
            player.room_id,
            player_id,
            time_factor=Player.Time.DOUBLE if is_wanted else Player.Time.USUAL,
        )


def remove(room_id: int, player_id: int) -> None:
    with transaction.atomic():
        room = lock_room(room_id)
        player = find_player(room, player_id)
        if room.is_closed or player.removed:
            raise moved_on()
        Seat.objects.filter(kept_for=player).update(kept_for=None)
        player.removed = True
        for table in lock_tables(Group.of_player(player_id)):
            keep_seat_for(table, str(table.seat_of(player_id)), player)
            _publish(table)
        player.save(update_fields=["removed"])
        announce.players_changed([player_id])
        announce.room_changed(room_id)
    pace.go_on_if_all_are_ready(room_id)


def find_player(room: Room, player_id: int) -> Player:
    if (player := room.players.filter(pk=player_id).first()) is None:
        raise moved_on()
    return player


def keep_seat_for(table: Table, name: str, removed: Player) -> None:
    """A bot plays meanwhile. After the lesson the seat stays theirs, to show who played."""
    if table.part.ended_at:
        put_in_seat(table, name, removed)
    else:
        put_in_seat(table, name, None, kept_for=removed)


def give_seat_back(player: Player) -> None:
    """The seat that a bot has held since the player was removed. The room is locked."""
    kept = Seat.objects.filter(kept_for=player, player=None, is_current=True)
    for seat in kept:
        [table] = lock_tables(Group.objects.filter(pk=seat.group_id))
        put_in_seat(table, seat.role, player)
        _publish(table)


@transaction.atomic
def seat_latecomer(player: Player) -> None:
    """Take the seat that was kept, or a bot's in the fullest group, or else start a group."""
    room = lock_room(player.room_id)
    unseated = room.players.filter(pk=player.pk, removed=False).exclude(seats__is_current=True)
    if room.status not in Room.IN_PLAY or not unseated.exists():
        return
    part = room.current_part()
    playing = part.groups.filter(finished=False)
    # A removed student may come back, and must then find their own points.
    seats = list(
        Seat.objects.filter(group__in=playing).exclude(kept_for__removed=True).order_by("pk")
    )
    Seat.objects.filter(kept_for=player).update(kept_for=None)
    empty = Counter(seat.group_id for seat in seats if seat.player_id is None)
    if free := [seat for seat in seats if seat.player_id is None]:
        best = min(
            free, key=lambda s: (s.kept_for_id != player.pk, bool(s.kept_for_id), empty[s.group_id])
        )
        [table] = lock_tables(Group.objects.filter(pk=best.group_id))
        put_in_seat(table, best.role, player)
        _publish(table)
        return
    # Starting where the slowest group is lets everyone end together.
    first_round = playing.aggregate(first=Min("round_number"))["first"]
    number = (part.groups.aggregate(last=Max("number"))["last"] or 0) + 1
    drawn = Counter(part.groups.values_list("treatment", flat=True))
    treatment = min(range(1, len(part.games) + 1), key=lambda each: drawn[each])
    _publish(
        flow.open_table(
            room, part, number, {"A": player}, treatment=treatment, first_round=first_round
        )
    )


def put_in_seat(
    table: Table, name: str, player: Player | None, *, kept_for: Player | None = None
) -> None:
    """With no player, a bot takes the seat. The table is locked, and must be settled afterwards."""
    seat = table.seats[name]
    seat.player, seat.kept_for, seat.done_with_round = player, kept_for, NO_ROUND
    seat.save(update_fields=["player", "kept_for", "done_with_round"])
    if name in (plans := table.plans).seats:
        del plans.seats[name]
        table.round.plans = plans.model_dump(mode="json")
        table.round.save(update_fields=["plans"])


def _publish(table: Table) -> None:
    flow.settle(table)
    announce.tables_changed([table])
