"""The ASGI entry point: `uvicorn frontend.asgi:application`."""

import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "games.settings")
pages = get_asgi_application()

from channels.routing import ProtocolTypeRouter

from frontend.background import lifespan
from frontend.body_limit import refusing_large_bodies
from frontend.sockets.routing import sockets

application = ProtocolTypeRouter(
    {"http": refusing_large_bodies(pages), "websocket": sockets, "lifespan": lifespan}
)
