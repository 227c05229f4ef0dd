"""Publishing a change to the browsers that it concerns, once it is committed."""

from collections.abc import Iterable

from django.db import transaction

from games.classroom.group_state import GroupState
from games.classroom.models import Message
from games.classroom.realtime import snapshots, topics
from games.classroom.realtime.forecasts import ForecastRequest, forecaster
from games.classroom.realtime.snapshots import as_text
from games.core.pubsub import Publication, pubsub

# For news that is not about a group: the browser answers by asking for a snapshot.
STALE = as_text({"type": "stale"})


class Outbox:
    def __init__(self) -> None:
        self.publications: list[Publication] = []
        self._wanted: dict[int, ForecastRequest | None] = {}

    def add(self, state: GroupState) -> None:
        present = snapshots.GroupSnapshot(state)
        for seat, player in state.players.items():
            if player.removed:
                continue
            snapshot, self._wanted[player.pk] = present.for_player(seat)
            text = as_text(snapshot)
            self.publications.append(
                Publication(topics.of_player(player.pk), text, state.group.sequence)
            )
        seen_from_outside = as_text(present.for_onlooker())
        self.publications.append(Publication(topics.of_console(state.room.pk), seen_from_outside))

    def snapshot(self, state: GroupState, seat: str) -> snapshots.Json:
        """The forecasts that it lacks are sent after it."""
        snapshot, lacking = snapshots.GroupSnapshot(state).for_player(seat)
        self._wanted[state.players[seat].pk] = lacking
        return snapshot

    def send(self) -> None:
        transaction.on_commit(self._send, robust=True)

    def _send(self) -> None:
        pubsub.send(self.publications)
        forecaster.order(self._wanted)


def groups_changed(states: Iterable[GroupState]) -> None:
    outbox = Outbox()
    for state in states:
        outbox.add(state)
    outbox.send()


def chat_message_sent(state: GroupState, message: Message) -> None:
    sequence = state.group.sequence
    text = as_text(
        {"type": "said", "sequence": sequence, "message": snapshots.chat_message(message)}
    )
    members = [topics.of_player(player.pk) for player in state.players.values()]
    _send(Publication(to, text, sequence) for to in (*members, topics.of_console(state.room.pk)))


def players_changed(player_ids: Iterable[int]) -> None:
    _send(Publication(topics.of_player(player_id), STALE) for player_id in player_ids)


def room_changed(room_id: int) -> None:
    _send([Publication(topics.of_console(room_id), STALE)])


def _send(publications: Iterable[Publication]) -> None:
    outbox = Outbox()
    outbox.publications += publications
    outbox.send()
