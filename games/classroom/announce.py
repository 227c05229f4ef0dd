"""Telling browsers about a change, once it is committed."""

from collections.abc import Iterable

from django.db import transaction

from games.classroom import addresses, snapshots
from games.classroom.forecasts import Wanted, forecaster
from games.classroom.models import Message
from games.classroom.snapshots import as_text
from games.classroom.table import Table
from games.post import Letter, post

# For news that is not about a table: the browser answers by asking for a snapshot.
STALE = as_text({"type": "stale"})


class News:
    def __init__(self) -> None:
        self.letters: list[Letter] = []
        self._wanted: dict[int, Wanted | None] = {}

    def add(self, table: Table) -> None:
        present = snapshots.Present(table)
        for seat, player in table.players.items():
            if player.removed:
                continue
            snapshot, self._wanted[player.pk] = present.for_player(seat)
            text = as_text(snapshot)
            self.letters.append(Letter(addresses.of_player(player.pk), text, table.group.sequence))
        seen_from_outside = as_text(present.for_onlooker())
        self.letters.append(Letter(addresses.of_console(table.room.pk), seen_from_outside))

    def snapshot(self, table: Table, seat: str) -> snapshots.Json:
        """The forecasts that it lacks are sent after it."""
        snapshot, lacking = snapshots.Present(table).for_player(seat)
        self._wanted[table.players[seat].pk] = lacking
        return snapshot

    def send(self) -> None:
        transaction.on_commit(self._send, robust=True)

    def _send(self) -> None:
        post.send(self.letters)
        forecaster.order(self._wanted)


def tables_changed(tables: Iterable[Table]) -> None:
    news = News()
    for table in tables:
        news.add(table)
    news.send()


def said(table: Table, message: Message) -> None:
    sequence = table.group.sequence
    text = as_text({"type": "said", "sequence": sequence, "message": snapshots.said(message)})
    members = [addresses.of_player(player.pk) for player in table.players.values()]
    _send(Letter(to, text, sequence) for to in (*members, addresses.of_console(table.room.pk)))


def players_changed(player_ids: Iterable[int]) -> None:
    _send(Letter(addresses.of_player(player_id), STALE) for player_id in player_ids)


def room_changed(room_id: int) -> None:
    _send([Letter(addresses.of_console(room_id), STALE)])


def _send(letters: Iterable[Letter]) -> None:
    news = News()
    news.letters += letters
    news.send()
