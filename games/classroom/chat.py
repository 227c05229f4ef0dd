"""A group's chat, for promises and threats. The teacher reads it too."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from games.classroom import announce
from games.classroom.loading import lock_seats
from games.classroom.models import Message
from games.classroom.turns import seat_among
from games.classroom.typed import tidied
from server_sim.errors import RefusedError
from server_sim.text import phrase as _

LONGEST_MESSAGE = 200
MOST_IN_A_BURST = 5
BURST = timedelta(seconds=10)
MOST_IN_A_LESSON = 300


@transaction.atomic
def say(player_id: int, typed: str) -> None:
    table, seat = seat_among(lock_seats([player_id]), player_id)
    if not table.room.has_chat or table.is_over:
        raise RefusedError("no_chat", _("The chat is closed."))
    if not 0 < len(text := tidied(typed)) <= LONGEST_MESSAGE:
        raise RefusedError(
            "illegal", _("A message has 1 to %(most)s characters.", most=LONGEST_MESSAGE)
        )
    own = Message.objects.filter(group=table.group, player=player_id)
    if own.filter(sent_at__gt=timezone.now() - BURST).count() >= MOST_IN_A_BURST:
        raise RefusedError("too_fast", _("Too many messages at once. Wait a few seconds."))
    if own.count() >= MOST_IN_A_LESSON:
        cause = _(
            "You have sent %(most)s messages in this lesson, which is the most.",
            most=MOST_IN_A_LESSON,
        )
        raise RefusedError("too_many", cause)
    message = Message.objects.create(
        group=table.group,
        player=table.players[seat],
        role=seat,
        round_number=table.round.number,
        text=text,
    )
    table.group.sequence += 1
    table.group.save(update_fields=["sequence"])
    announce.said(table, message)
