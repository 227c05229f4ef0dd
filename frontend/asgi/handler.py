"""Django behind ASGI, for views that are all synchronous.

The stock handler gives each request a thread and a database connection of its own, and changes
threads several times. A hall that joins at once spent most of its time on that.
"""

import warnings
from typing import Any

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, ASGIRequest, get_script_prefix
from django.http import HttpResponseBase
from django.urls import set_script_prefix

from frontend.sync_bridge import PAGE_THREADS, PatientBridge, ThreadBridge

_HOMEWORK = ("/homework/", "/study/")


class SyncViewsHandler(ASGIHandler):
    def __init__(self) -> None:
        # Static files and exports are plain files, which Django reads whole before sending.
        warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous")
        self.load_middleware(is_async=False)
        self._on_a_thread = ThreadBridge("pages", PAGE_THREADS, head_start=0.02)
        self._in_a_lull = PatientBridge("homework", 2, head_start=0.05)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        with body:
            request, refusal = self.create_request(scope, body)
            bridge = self._in_a_lull if scope["path"].startswith(_HOMEWORK) else self._on_a_thread
            response: Any = await bridge(self._respond, request) if request else refusal
            try:
                await self.send_response(response, send)
            finally:
                response.close()

    def _respond(self, request: ASGIRequest) -> HttpResponseBase:
        set_script_prefix(get_script_prefix(request.scope))
        signals.request_started.send(sender=type(self), scope=request.scope)
        return self.get_response(request)
