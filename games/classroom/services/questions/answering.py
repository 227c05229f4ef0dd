"""The student's side: storing an answer, and what may be said about it."""

from typing import Any

from django.db import transaction

from games.classroom import signals
from games.classroom.models import Answer, Player, QuestionSet, Room
from games.classroom.queries import question_sets
from games.classroom.realtime import notify
from games.classroom.sanitising import sanitise_line
from games.classroom.services.locking import lock_room
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.lessons.questions import Kind, Question
from server_sim.lessons.questions.question import AGREES


def checked(question: Question, choice: int | None, typed: str) -> dict[str, object]:
    """The columns of an answer to this question."""
    is_written = question.kind == Kind.REFLECTION
    choice, text = (None, sanitise_line(typed)) if is_written else (choice, "")
    question.check_answer(choice, text)
    return {"choice": choice, "text": text, "is_right": question.mark(choice)}


@transaction.atomic
def answer(player: Player, set_number: int, place: int, choice: int | None, typed: str) -> None:
    """The first answer stands, but consent can be given and withdrawn at any time."""
    room = lock_room(player.room_id)
    shown = question_sets.on_screen(room)
    if shown is None or shown.number != set_number or place >= len(shown.asked.questions):
        raise _closed()
    question = shown.asked.questions[place]
    own: dict[str, Any] = {"question_set": shown, "question": place, "player": player}
    if question.kind == Kind.CONSENT:
        Answer.objects.update_or_create(**own, defaults=checked(question, choice, typed))
        set_consent(player, choice == AGREES)
        signals.consent_given.send(Room, player=player)
    elif shown.closed_at:
        raise _closed()
    else:
        Answer.objects.get_or_create(**own, defaults=checked(question, choice, typed))
    notify.room_changed(room.pk)


def set_consent(player: Player, consents: bool) -> None:
    """A read-only link would hand out the moves of a student who has declined, so it goes."""
    player.consents = consents
    if not consents:
        Room.objects.filter(pk=player.room_id).exclude(share_token="").update(share_token="")
    Player.objects.filter(pk=player.pk).update(consents=consents)


def may_reveal(question_set: QuestionSet, question: Question) -> bool:
    """Whether the right answer may leave the server, for a student who has answered."""
    if question.kind == Kind.PREDICTION and not question_set.is_after:
        return question_set.part.ended_at is not None
    return question.kind == Kind.CHECK or question_set.closed_at is not None


def _closed() -> RefusedError:
    return RefusedError("late", _("The teacher has closed these questions."))
