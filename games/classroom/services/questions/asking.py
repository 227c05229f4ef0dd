"""The teacher's side: opening questions, showing the answers, and picking free text."""

from django.db import transaction
from django.utils import timezone

from games.classroom.models import Answer, QuestionSet, Room
from games.classroom.queries import question_sets
from games.classroom.realtime import notify
from games.classroom.services.locking import lock_room
from games.classroom.services.rooms.plans import MAX_QUESTION_SETS
from games.classroom.services.rooms.room_transaction import (
    RoomChange,
    change_room,
    wrong_state_error,
)
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.lessons.questions import Questions, WrittenQuestion

_BETWEEN_LESSONS = (Room.Status.LOBBY, Room.Status.BETWEEN, Room.Status.ENDED)


def ask_next(room_id: int) -> None:
    """Not while others are open, so that a double tap cannot skip any."""
    with change_room(room_id, *_BETWEEN_LESSONS) as change:
        shown = question_sets.on_screen(change.room)
        following = question_sets.due(change.room).first()
        if following is None or (shown and not shown.closed_at):
            raise wrong_state_error()
        _open(change, following)


def ask_now(room_id: int, question: WrittenQuestion) -> None:
    """One that was not planned, such as a lesson's question for discussion."""
    with change_room(room_id, *_BETWEEN_LESSONS) as change:
        if (count := change.room.question_sets.count()) >= MAX_QUESTION_SETS:
            cause = _("A room asks questions at most %(most)s times.", most=MAX_QUESTION_SETS)
            raise RefusedError("too_many", cause)
        made = change.room.question_sets.create(
            number=count + 1,
            part=change.part,
            is_after=bool(change.part.ended_at),
            contents=Questions.of([question]).model_dump(mode="json"),
        )
        _open(change, made)


def show_answers(room_id: int) -> None:
    """Nobody can answer after this."""
    with change_room(room_id, *_BETWEEN_LESSONS) as change:
        if (shown := question_sets.on_screen(change.room)) is None or shown.closed_at:
            raise wrong_state_error()
        change.put_questions_away()
        change.room.asking = f"{shown.number} closed"


def put_away(room_id: int) -> None:
    with change_room(room_id, *_BETWEEN_LESSONS) as change:
        change.put_questions_away()


@transaction.atomic
def pick(room_id: int, answer_id: int, is_picked: bool) -> None:
    answer = Answer.objects.filter(pk=answer_id, question_set__room=lock_room(room_id))
    if not answer.exclude(text="").update(is_picked=is_picked):
        raise wrong_state_error()
    notify.room_changed(room_id)


def _open(change: RoomChange, question_set: QuestionSet) -> None:
    room = change.room
    if room.is_closed or room.is_solo:
        raise wrong_state_error()
    if room.share_token:
        raise RefusedError(
            "shared", _("Withdraw the read-only link first. It would show the game.")
        )
    change.put_questions_away()
    question_set.opened_at = timezone.now()
    question_set.save(update_fields=["opened_at"])
    room.asking = f"{question_set.number} open"
