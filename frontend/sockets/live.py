"""The sockets that watch a live lesson, and the loop that sends them frames."""

import asyncio
from contextlib import suppress
from typing import Literal

from frontend import sync_bridge
from frontend.sockets.base import Json, Socket
from games.classroom.live.tick_loop import ActionRequest, tick_loop
from games.classroom.live.viewers import Viewer
from games.classroom.models import Part
from games.core.pubsub import Publication
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.live.actions import LiveAction
from server_sim.schema import Schema

# An action that another web process stored is found this soon.
SECONDS_BETWEEN_PULSES = 0.05

_watching: dict[Socket, Viewer] = {}
_doing: sync_bridge.BatchedCalls[ActionRequest, None] = sync_bridge.BatchedCalls(
    tick_loop.apply_actions, most=50
)
_has_news = asyncio.Event()


class _Done(Schema):
    type: str
    action: LiveAction


def watch(
    socket: Socket,
    part: Part | None,
    screen: Literal["player", "console", "projector"],
    *,
    anew: bool = False,
) -> None:
    """Its next frame is a whole one, unless it watches this part already."""
    if part is None or not part.setup.live or socket.has_ended:
        stop_watching(socket)
    elif anew or socket not in _watching or _watching[socket].part_id != part.pk:
        player_id = socket.subject_id if screen == "player" else None
        _watching[socket] = Viewer(part.pk, screen, player_id, lambda: socket.is_behind)
        _has_news.set()


def stop_watching(socket: Socket) -> None:
    _watching.pop(socket, None)


async def submit_action(socket: Socket, request: Json) -> None:
    action = _Done.parse(request).action
    if (viewer := _watching.get(socket)) is None:
        raise RefusedError("no_seat", _("You have no seat in a game."))
    await _doing(ActionRequest(viewer.part_id, viewer.player_id, action))
    _has_news.set()


async def send_frames() -> None:
    is_any_on = any(not viewer.is_done for viewer in _watching.values())
    with suppress(TimeoutError):
        await asyncio.wait_for(_has_news.wait(), SECONDS_BETWEEN_PULSES if is_any_on else 5)
    _has_news.clear()
    sockets = {viewer: socket for socket, viewer in _watching.items() if not viewer.is_done}
    for viewer, frame in await sync_bridge.call(tick_loop.step, list(sockets)) if sockets else ():
        # It may have asked for a whole frame meanwhile.
        if _watching.get(sockets[viewer]) is viewer:
            sockets[viewer].deliver_at_once(Publication("", frame))
