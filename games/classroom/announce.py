"""Telling browsers about a change, once it is committed."""

import json
from collections.abc import Iterable

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction

from games.classroom import snapshots
from games.classroom.models import Message
from games.classroom.table import Table


def player_channel(player_id: int) -> str:
    return f"player.{player_id}"


def console_channel(room_id: int) -> str:
    return f"console.{room_id}"


def tables_changed(tables: Iterable[Table]) -> None:
    messages = []
    for table in tables:
        messages += [
            (player_channel(player.pk), snapshots.for_player(table, seat))
            for seat, player in table.players.items()
        ]
        messages.append((console_channel(table.room.pk), snapshots.for_onlooker(table)))
    _send(messages)


def said(table: Table, message: Message) -> None:
    news = {"type": "said", "sequence": table.group.sequence, "message": snapshots.said(message)}
    channels = [player_channel(player.pk) for player in table.players.values()]
    _send([(channel, news) for channel in (*channels, console_channel(table.room.pk))])


def players_changed(player_ids: Iterable[int]) -> None:
    """For news that is not about a table: the browser answers by asking for a snapshot."""
    _send([(player_channel(player_id), {"type": "stale"}) for player_id in player_ids])


def room_changed(room_id: int) -> None:
    _send([(console_channel(room_id), {"type": "stale"})])


def _send(messages: list[tuple[str, snapshots.Json]]) -> None:
    async def send() -> None:
        layer = get_channel_layer()
        assert layer is not None
        for channel, message in messages:
            await layer.group_send(channel, {"type": "forward", "text": json.dumps(message)})

    def after_commit() -> None:
        async_to_sync(send)()

    # A message that fails to go is made up for by the browser's next ping.
    transaction.on_commit(after_commit, robust=True)
