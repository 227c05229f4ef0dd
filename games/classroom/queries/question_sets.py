"""Which of a room's questions are on the screens, and which are next."""

from django.db.models import Q, QuerySet

from games.classroom.models import QuestionSet, Room


def on_screen(room: Room) -> QuestionSet | None:
    if not room.asking:
        return None
    return room.question_sets.filter(number=int(room.asking.split()[0])).first()


def due(room: Room) -> QuerySet[QuestionSet]:
    """Those still to be asked between the lesson that has ended and the next one."""
    waiting = room.question_sets.filter(opened_at=None, closed_at=None).order_by("number")
    if room.status in Room.IN_PLAY or room.is_closed:
        return waiting.none()
    coming = room.parts.filter(started_at=None).first()
    return waiting.filter(
        Q(is_after=True, part__ended_at__isnull=False) | Q(is_after=False, part=coming)
    )
