"""Telling a teacher how long a game of random length will be, and drawing its length again."""

from typing import Any

from games.classroom.models import Part, Room
from games.classroom.services.rooms.room_transaction import change_room, wrong_state_error

MAX_TRIES = 50


def to_come(room: Room) -> dict[str, Any] | None:
    """The longest treatment of the lesson whose length can still be drawn again, if any."""
    if (part := _open_to_a_redraw(room)) is None:
        return None
    rounds, game = max(((part.length_of(g, room), g) for g in part.games), key=lambda each: each[0])
    timed = {"move_seconds": room.move_seconds} if room.has_own_timer and room.move_seconds else {}
    lesson = game.lesson.model_copy(update=timed)
    minutes = lesson.minutes(practice=part.setup.practice, rounds=rounds)
    return {"lesson": part.name, "rounds": rounds, "minutes": minutes}


def redraw(room_id: int) -> None:
    """Draws until the length is another. Who has a job in which round stays as it was."""
    with change_room(room_id, *Room.Status) as change:
        room = change.room
        if (part := _open_to_a_redraw(room)) is None:
            raise wrong_state_error()
        before = [part.length_of(game, room) for game in part.games]
        for _try in range(MAX_TRIES):
            part.redraws += 1
            if [part.length_of(game, room) for game in part.games] != before:
                break
        part.save(update_fields=["redraws"])
        change.part = room.current_part()


def _open_to_a_redraw(room: Room) -> Part | None:
    """The next lesson, or the one under way until a group reaches a round that may be its last."""
    part = None if room.is_closed else room.parts.filter(ended_at=None).first()
    random = [g.rules for g in part.games if g.rules.continue_chance] if part else []
    if not (part and random) or part.setup.live:
        return None
    may_end_at = min(rules.rounds for rules in random)
    return None if part.groups.filter(round_number__gte=may_end_at).exists() else part
