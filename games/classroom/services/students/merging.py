"""Making one student of two entries, as when they joined again under another nickname."""

from django.db.models import Exists, OuterRef, Q

from games.classroom.models import LoggedAction, Message, Move, Occupants, Player, Room, Round, Seat
from games.classroom.queries.rounds import occupants_of
from games.classroom.realtime import notify
from games.classroom.services import debriefs
from games.classroom.services.rooms.room_transaction import (
    RoomChange,
    change_room,
    wrong_state_error,
)
from games.classroom.services.students import seating


def merge(room_id: int, one_id: int, other_id: int) -> None:
    """The entry that joined first stays, with its nickname and the moves of both.

    It gets the browser and the personal code of the entry that was seen last.
    """
    with change_room(room_id, *Room.Status, keeps_room_open=False) as change:
        if one_id == other_id or change.room.is_anonymised:
            raise wrong_state_error()
        first, second = (seating.find_student(change.room, pk) for pk in sorted((one_id, other_id)))
        latest = max(first, second, key=lambda each: (not each.removed, each.last_seen, each.pk))
        identity = {
            key: getattr(latest, key)
            for key in ("visitor", "personal_code", "last_seen", "removed", "missed_turns")
        }
        _merge_rounds(first, second)
        _merge_seats(change, first, second, is_removed=latest.removed)
        for model in (Move, LoggedAction, Message):
            model.objects.filter(player=second).update(player=first)
        answered = first.answers.filter(
            question_set=OuterRef("question_set"), question=OuterRef("question")
        )
        second.answers.exclude(Exists(answered)).update(player=first)
        first.consents = merged_consent(first.consents, second.consents)
        notify.players_changed([first, second])
        first.student_id = first.student_id or second.student_id
        second.delete()
        for key, value in identity.items():
            setattr(first, key, value)
        first.save()
        for state in change.states:
            if seat := state.seat_of(first.pk):
                state.seats[seat].player = first
        for part in change.room.parts.exclude(debrief=None):
            debriefs.debrief_anew(part)


def merged_consent(*answers: bool | None) -> bool | None:
    """A no in either entry stands."""
    return min((each for each in answers if each is not None), default=None)


def _merge_rounds(first: Player, second: Player) -> None:
    """A round in which both entries had a seat counts only where the student moved."""
    both = (first.pk, second.pk)
    own_moves = Move.objects.filter(player__in=both).exclude(source__in=Move.BY_BOTS)
    moved = set(own_moves.values_list("player", "round__group__part", "round__number"))
    with_a_move = Move.objects.filter(player__in=both).values("round__group")
    with_a_seat = Seat.objects.filter(Q(player__in=both) | Q(kept_for__in=both)).values("group")
    rounds = Round.objects.filter(Q(group__in=with_a_move) | Q(group__in=with_a_seat))
    scored = list(rounds.exclude(occupants=None).select_related("group").defer("chart", "outcome"))
    sat = {
        (who, row.group.part_id, row.number) for row in scored for who in occupants_of(row).values()
    }
    for row in scored:
        when = row.group.part_id, row.number
        idle = [who for who in both if (who, *when) not in moved]
        dropped = idle[-1] if idle and all((who, *when) in sat for who in both) else 0
        row.moves.filter(player=dropped).update(player=None)
        sitting = {
            seat: first.pk if who in both else who
            for seat, who in occupants_of(row).items()
            if who != dropped
        }
        row.occupants = Occupants(players=sitting).model_dump(mode="json")
        row.save(update_fields=["occupants"])


def _merge_seats(change: RoomChange, first: Player, second: Player, *, is_removed: bool) -> None:
    """In each lesson the student keeps the seat that they played most, or else the first."""
    for seat in Seat.objects.filter(player=second, is_current=False).select_related("group"):
        seats = Seat.objects.filter(group__part=seat.group.part_id, player__in=(first, second))
        main = max(seats.order_by("player"), key=_count_own_moves)
        seats.exclude(pk=main.pk).update(player=None)
        Seat.objects.filter(pk=main.pk).update(player=first)
    held = [
        (state, name)
        for who in (first.pk, second.pk)
        for state in change.states
        for name, seat in state.seats.items()
        if who == (seat.player_id or seat.kept_for_id)
    ]
    # A group that has finished without the student would leave them nothing to play.
    held.sort(key=lambda each: (each[0].is_over, -_count_own_moves(each[0].seats[each[1]])))
    for state, name in held[1:]:
        seating.put_in_seat(state, name, None)
    for state, name in held[:1]:
        if is_removed:
            seating.keep_seat_for(state, name, first)
        else:
            seating.put_in_seat(state, name, first)


def _count_own_moves(seat: Seat) -> int:
    part, who = seat.group.part_id, seat.player_id or seat.kept_for_id
    moves = Move.objects.filter(round__group__part=part, player=who)
    actions = LoggedAction.objects.filter(part=part, player=who)
    return sum(rows.exclude(source__in=Move.BY_BOTS).count() for rows in (moves, actions))
