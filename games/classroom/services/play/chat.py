"""A group's chat, for promises and threats. The teacher reads it too."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from games.classroom.models import Message
from games.classroom.realtime import notify
from games.classroom.sanitising import sanitise_line
from games.classroom.services.locking import lock_seats
from games.classroom.services.play.moves import seat_among
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _

MAX_MESSAGE_LENGTH = 200
MAX_IN_A_BURST = 5
BURST = timedelta(seconds=10)
MAX_IN_A_LESSON = 300


@transaction.atomic
def send_message(player_id: int, typed: str) -> None:
    state, seat = seat_among(lock_seats([player_id]), player_id)
    if not state.room.has_chat or state.is_over:
        raise RefusedError("no_chat", _("The chat is closed."))
    if not 0 < len(text := sanitise_line(typed)) <= MAX_MESSAGE_LENGTH:
        raise RefusedError(
            "illegal", _("A message has 1 to %(most)s characters.", most=MAX_MESSAGE_LENGTH)
        )
    own = Message.objects.filter(group=state.group, player=player_id)
    if own.filter(sent_at__gt=timezone.now() - BURST).count() >= MAX_IN_A_BURST:
        raise RefusedError("too_fast", _("Too many messages at once. Wait a few seconds."))
    if own.count() >= MAX_IN_A_LESSON:
        cause = _(
            "You have sent %(most)s messages in this lesson, which is the most.",
            most=MAX_IN_A_LESSON,
        )
        raise RefusedError("too_many", cause)
    message = Message.objects.create(
        group=state.group,
        player=state.players[seat],
        role=seat,
        round_number=state.round.number,
        text=text,
    )
    state.group.sequence += 1
    state.group.save(update_fields=["sequence"])
    notify.chat_message_sent(state, message)
