"""Coming late, getting more time, being removed and getting one's seat back."""

from collections import Counter

from django.db import transaction
from django.db.models import Max, Min

from games.classroom.group_state import GroupState
from games.classroom.models import NO_ROUND, Group, Player, Room, Seat
from games.classroom.realtime import notify
from games.classroom.sanitising import free_nickname
from games.classroom.services.locking import lock_groups, lock_room
from games.classroom.services.play import lockstep, round_flow, timers
from games.classroom.services.rooms.room_transaction import wrong_state_error
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _


@transaction.atomic
def change(
    room_id: int, player_id: int, *, nickname: str | None = None, time_factor: int | None = None
) -> None:
    room = lock_room(room_id)
    player = find_player(room, player_id)
    # As everywhere, the group is locked before its player is written.
    states = lock_groups(Group.of_player(player_id))
    seat = states[0].seat_of(player_id) if states else None
    player = states[0].players[seat] if seat else player
    before = timers.factors(states[0]) if states else {}
    if nickname not in (None, player.nickname):
        others = room.players.exclude(pk=player_id)
        player.nickname = free_nickname(others.values_list("nickname", flat=True), str(nickname))
    player.time_factor = player.time_factor if time_factor is None else time_factor
    player.save(update_fields=["nickname", "time_factor"])
    for state in states:
        timers.rescale(state, before)
        _publish(state)
    notify.players_changed([player])
    notify.room_changed(room_id)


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
            raise wrong_state_error()
        Seat.objects.filter(kept_for=player).update(kept_for=None)
        player.removed = True
        for state in lock_groups(Group.of_player(player_id)):
            keep_seat_for(state, str(state.seat_of(player_id)), player)
            _publish(state)
        player.save(update_fields=["removed"])
        notify.players_changed([player])
        notify.room_changed(room_id)
    lockstep.go_on_if_all_are_ready(room_id)


def find_player(room: Room, player_id: int) -> Player:
    if (player := room.players.filter(pk=player_id).first()) is None:
        raise wrong_state_error()
    return player


def find_student(room: Room, player_id: int) -> Player:
    if (player := find_player(room, player_id)).is_program:
        raise RefusedError(
            "program", _("“%(name)s” is a program, and not a student.", name=player.nickname)
        )
    return player


def keep_seat_for(state: GroupState, name: str, removed: Player) -> None:
    """A bot plays meanwhile. After the lesson the seat stays theirs, to show who played."""
    if state.part.ended_at:
        put_in_seat(state, name, removed)
    else:
        put_in_seat(state, name, None, kept_for=removed)


def give_seat_back(player: Player) -> None:
    """The seat that a bot has held since the player was removed. The room is locked."""
    kept = Seat.objects.filter(kept_for=player, player=None, is_current=True)
    for seat in kept:
        [state] = lock_groups(Group.objects.filter(pk=seat.group_id))
        put_in_seat(state, seat.role, player)
        _publish(state)


@transaction.atomic
def seat_latecomer(player: Player) -> None:
    """Take the seat that was kept, or a bot's in the fullest group, or else start a group."""
    room = lock_room(player.room_id)
    unseated = room.players.filter(pk=player.pk, removed=False).exclude(seats__is_current=True)
    if room.status not in Room.IN_PLAY or not unseated.exists():
        return
    part = room.current_part()
    if not player.can_play(part):
        return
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
        [state] = lock_groups(Group.objects.filter(pk=best.group_id))
        put_in_seat(state, best.role, player)
        _publish(state)
        return
    # Starting where the slowest group is lets everyone end together.
    first_round = playing.aggregate(first=Min("round_number"))["first"]
    number = (part.groups.aggregate(last=Max("number"))["last"] or 0) + 1
    drawn = Counter(part.groups.values_list("treatment", flat=True))
    treatment = min(range(1, len(part.games) + 1), key=lambda each: drawn[each])
    _publish(
        round_flow.open_group(
            room, part, number, {"A": player}, treatment=treatment, first_round=first_round
        )
    )


def put_in_seat(
    state: GroupState, name: str, player: Player | None, *, kept_for: Player | None = None
) -> None:
    """With no player, a bot takes the seat. Lock the group first, and advance it afterwards."""
    seat = state.seats[name]
    is_new_to_it = player is not None and player.pk not in (seat.player_id, seat.kept_for_id)
    seat.player, seat.kept_for, seat.done_with_round = player, kept_for, NO_ROUND
    seat.is_briefed = not is_new_to_it
    seat.save(update_fields=["player", "kept_for", "done_with_round", "is_briefed"])
    if name in (made := state.predictions).this_round | made.next_round:
        made.this_round.pop(name, None)
        made.next_round.pop(name, None)
        state.round.predictions = made.model_dump(mode="json")
        state.round.save(update_fields=["predictions"])
    if name in (plans := state.plans).seats:
        del plans.seats[name]
        state.round.plans = plans.model_dump(mode="json")
        state.round.save(update_fields=["plans"])


def _publish(state: GroupState) -> None:
    round_flow.advance(state)
    notify.groups_changed([state])
