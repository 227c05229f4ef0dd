"""Django behind ASGI, for views that are all synchronous.

The stock handler gives each request a thread and a database connection of its own, and changes
threads several times. A hall that joins at once spent most of its time on that.
"""

import re
import warnings
from collections.abc import Sequence
from typing import Any

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, ASGIRequest, get_script_prefix
from django.http import HttpResponseBase
from django.urls import set_script_prefix

from frontend.sync_bridge import (
    PAGE_THREADS,
    BatchedCalls,
    ThreadBridge,
    call_for_a_crowd,
    call_in_a_lull,
)

_CAN_WAIT = re.compile(r"/homework/|/study/|/play/[^/]+/summary/|/api/v1/machines/samples")
_COMES_IN_CROWDS = re.compile(r"/(join|play)/[^/]+/$")


class SyncViewsHandler(ASGIHandler):
    def __init__(self) -> None:
        # Static files and exports are plain files, which Django reads whole before sending.
        warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous")
        self.load_middleware(is_async=False)
        self._on_a_thread = ThreadBridge("pages", PAGE_THREADS, head_start=0.02)
        # Beside a busy class, a lull is rare, so each one serves a few pages.
        self._in_a_lull = BatchedCalls(self._respond_to_each, most=6, bridge=call_in_a_lull)
        self._in_a_crowd = BatchedCalls(self._respond_to_each, most=12, bridge=call_for_a_crowd)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        with body:
            request, refusal = self.create_request(scope, body)
            response: Any = await self._in_its_turn(request) if request else refusal
            try:
                await self.send_response(response, send)
            finally:
                response.close()

    async def _in_its_turn(self, request: ASGIRequest) -> HttpResponseBase:
        if _CAN_WAIT.match(request.path_info):
            return await self._in_a_lull(request)
        if _COMES_IN_CROWDS.match(request.path_info):
            return await self._in_a_crowd(request)
        return await self._on_a_thread(self._respond, request)

    def _respond_to_each(self, requests: Sequence[ASGIRequest]) -> list[HttpResponseBase]:
        return list(map(self._respond, requests))

    def _respond(self, request: ASGIRequest) -> HttpResponseBase:
        set_script_prefix(get_script_prefix(request.scope))
        signals.request_started.send(sender=type(self), scope=request.scope)
        return self.get_response(request)
