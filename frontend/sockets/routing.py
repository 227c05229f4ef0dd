from typing import Any

from channels.routing import URLRouter
from django.urls import path

from frontend.sockets.console import ConsoleSocket, ProjectorSocket
from frontend.sockets.machine import MachineSocket
from frontend.sockets.player import PlayerSocket
from frontend.sockets.probe import ProbeSocket
from frontend.sockets.run import RunSocket

# Each socket lives under the address of its page.
SOCKETS: dict[str, Any] = {
    "play/<uuid:uid>": PlayerSocket,
    "rooms/<uuid:uid>": ConsoleSocket,
    "rooms/<uuid:uid>/projector": ProjectorSocket,
    "runs/<uuid:uid>": RunSocket,
    "machines/<slug:uid>": MachineSocket,
    "check/<slug:uid>": ProbeSocket,
}

_routes: Any = [path(f"{page}/socket", each.as_asgi()) for page, each in SOCKETS.items()]
sockets = URLRouter(_routes)
