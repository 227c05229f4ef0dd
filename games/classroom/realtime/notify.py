"""Publishing a change to the browsers that it concerns, once it is committed."""

from collections.abc import Iterable

from django.db import transaction

from games.classroom.group_state import GroupState
from games.classroom.models import Message, Player
from games.classroom.realtime import snapshots, topics
from games.classroom.realtime.forecasts import ForecastRequest, forecaster
from games.classroom.realtime.snapshots import as_text
from games.core.pubsub import Publication, pubsub

# For news that is not about a group: the browser answers by asking for a snapshot.
STALE = as_text({"type": "stale"})


class Outbox:
    def __init__(self) -> None:
        self.publications: list[Publication] = []
        self._wanted: dict[str, ForecastRequest | None] = {}
        # By the group's id: its state, and the last sequence number that its players were told.
        self._held: dict[int, tuple[GroupState, int]] = {}

    def add(self, state: GroupState) -> None:
        """Call it after each change. Several changes in a row may go out as one snapshot."""
        self._held.setdefault(state.group.pk, (state, state.group.sequence - 1))
        # A page builds its history from the results that it is sent, so none may be passed over.
        if state.is_scored:
            self._add_snapshots(*self._held.pop(state.group.pk))

    def snapshot(self, state: GroupState, seat: str) -> snapshots.Json:
        """The forecasts that it lacks are sent after it."""
        snapshot, lacking = snapshots.GroupSnapshot(state).for_player(seat)
        self._wanted[topics.of_player(state.room.pk, state.players[seat].pk)] = lacking
        return snapshot

    def send(self) -> None:
        for state, follows in self._held.values():
            self._add_snapshots(state, follows)
        transaction.on_commit(self._send, robust=True)

    def _add_snapshots(self, state: GroupState, follows: int) -> None:
        present, room_id = snapshots.GroupSnapshot(state), state.room.pk
        for seat, player in state.players.items():
            if not player.removed:
                topic = topics.of_player(room_id, player.pk)
                snapshot, self._wanted[topic] = present.for_player(seat)
                snapshot["follows"] = follows
                self.publications.append(
                    Publication(topic, as_text(snapshot), state.group.sequence)
                )
        seen_from_outside = as_text(present.for_onlooker())
        self.publications.append(Publication(topics.of_console(room_id), seen_from_outside))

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
    members = [topics.of_player(state.room.pk, player.pk) for player in state.players.values()]
    _send(Publication(to, text, sequence) for to in (*members, topics.of_console(state.room.pk)))


def players_changed(players: Iterable[Player]) -> None:
    _send(Publication(topics.of_player(each.room_id, each.pk), STALE) for each in players)


def room_changed(room_id: int) -> None:
    _send([Publication(topics.of_console(room_id), STALE)])


def _send(publications: Iterable[Publication]) -> None:
    outbox = Outbox()
    outbox.publications += publications
    outbox.send()
