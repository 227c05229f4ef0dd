"""The ASGI entry point: `uvicorn frontend.asgi:application`."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "games.settings")
django.setup(set_prefix=False)

from channels.routing import ProtocolTypeRouter
from django.conf import settings

from frontend.asgi.body_limit import limit_body_size
from frontend.asgi.handler import SyncViewsHandler
from frontend.asgi.lifespan import lifespan
from frontend.asgi.static_cache import StaticFileCache
from frontend.asgi.url_prefix import under_prefix
from frontend.sockets.routing import sockets

pages = StaticFileCache(limit_body_size(SyncViewsHandler()))
routes = ProtocolTypeRouter({"http": pages, "websocket": sockets, "lifespan": lifespan})
application = under_prefix(settings.FORCE_SCRIPT_NAME or "", routes)
