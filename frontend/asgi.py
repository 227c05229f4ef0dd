"""The ASGI entry point: `uvicorn frontend.asgi:application`."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "games.settings")
django.setup(set_prefix=False)

from channels.routing import ProtocolTypeRouter
from django.conf import settings

from frontend.background import lifespan
from frontend.body_limit import refusing_large_bodies
from frontend.immutable import RememberingImmutable
from frontend.pages import Pages
from frontend.prefix import under_prefix
from frontend.sockets.routing import sockets

pages = RememberingImmutable(refusing_large_bodies(Pages()))
routes = ProtocolTypeRouter({"http": pages, "websocket": sockets, "lifespan": lifespan})
application = under_prefix(settings.FORCE_SCRIPT_NAME or "", routes)
