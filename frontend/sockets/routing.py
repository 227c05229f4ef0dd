from typing import Any

from channels.auth import AuthMiddlewareStack
from channels.routing import URLRouter
from django.urls import path

from frontend.sockets.console import ConsoleSocket
from frontend.sockets.player import PlayerSocket
from frontend.sockets.run import RunSocket

# Each socket lives under the address of its page.
_SOCKETS: dict[str, Any] = {"play": PlayerSocket, "rooms": ConsoleSocket, "runs": RunSocket}

_routes: Any = [
    path(f"{page}/<uuid:uid>/socket", each.as_asgi()) for page, each in _SOCKETS.items()
]
sockets = AuthMiddlewareStack(URLRouter(_routes))
