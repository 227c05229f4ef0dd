import json
import time
from typing import Any
from urllib.parse import parse_qs, urlsplit

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.utils import translation

from frontend import database
from frontend.visitors import visitor_in
from games.accounts.models import Visitor
from server_sim.documents import parse_document
from server_sim.errors import InputError, RefusedError
from server_sim.text import phrase as _

Json = dict[str, Any]

NOT_YOURS = 4403
MOST_MESSAGES_A_SECOND = 30


class Socket(AsyncWebsocketConsumer):
    """A browser's line to one thing that it may see. It starts with a snapshot of that thing."""

    subject_id: int
    _second = 0
    _messages_this_second = 0

    def find_subject(self, visitor: Visitor, uid: str) -> int | None:
        """Runs on a database thread. None turns the browser away."""
        raise NotImplementedError

    async def subscribe(self) -> None:
        raise NotImplementedError

    async def send_snapshot(self) -> None:
        raise NotImplementedError

    def left(self) -> None:
        """Called however the socket ends; `disconnect` is skipped after an error."""

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self.left()

    async def answer(self, request: Json) -> None:
        if request.get("type") == "sync":
            await self.send_snapshot()
        elif request.get("type") == "ping":
            await self.send_json({"type": "pong"})
        else:
            raise InputError.because(_("is not a kind of message"), "type")

    async def connect(self) -> None:
        # Accepted first, since a browser cannot tell a refused handshake from a lost network.
        await self.accept()
        subject_id = await database.call(self._find_subject) if self._is_from_our_page() else None
        if subject_id is None:
            await self.close(NOT_YOURS)
            return
        self.subject_id = subject_id
        await self.subscribe()
        await self.send_snapshot()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not hasattr(self, "subject_id"):
            return
        kind = None
        try:
            self._count_message()
            request = parse_document(bytes_data or (text_data or "").encode(), "message.json")
            request = request if isinstance(request, dict) else {}
            kind = str(request.get("type"))[:20]
            await self.answer(request)
        except InputError as error:
            cause = _("Bad message: %(why)s", why=error.problems[0].render())
            await self._refuse(RefusedError("illegal", cause), kind)
        except RefusedError as refusal:
            await self._refuse(refusal, kind)

    async def dispatch(self, message: Any) -> None:
        # Channels would visit a thread to tidy connections; `database.call` tidies its own.
        try:
            await getattr(self, get_handler_name(message))(message)
        except ObjectDoesNotExist:
            await self.close(NOT_YOURS)  # Deleted while we watched.

    async def forward(self, event: Json) -> None:
        await self.send(event["text"])

    async def send_json(self, message: Json) -> None:
        await self.send(json.dumps(message))

    async def join_channel(self, name: str) -> None:
        """Channels leaves every name in `groups` when the socket closes."""
        self.groups = [name]
        await self.channel_layer.group_add(name, self.channel_name)

    def in_own_language(self) -> translation.override:
        asked = parse_qs(self.scope["query_string"].decode("latin-1")).get("language", [""])[0]
        return translation.override(asked if asked in dict(settings.LANGUAGES) else None)

    def _find_subject(self) -> int | None:
        scope: Any = self.scope
        visitor = visitor_in(scope["session"], scope["user"].pk)
        return self.find_subject(visitor, scope["url_route"]["kwargs"]["uid"])

    def _is_from_our_page(self) -> bool:
        """Ports count too: cookies are shared with every other app on this host."""
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        origin = headers.get(b"origin")
        if origin is None or origin in settings.CSRF_TRUSTED_ORIGINS:
            return True
        return bool(urlsplit(origin).netloc == headers.get(b"host"))

    def _count_message(self) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._messages_this_second = second, 0
        self._messages_this_second += 1
        if self._messages_this_second > MOST_MESSAGES_A_SECOND:
            raise RefusedError("too_fast", _("Too many messages at once. Wait a second."))

    async def _refuse(self, refusal: RefusedError, request: str | None) -> None:
        with self.in_own_language():
            reason = refusal.reason.render(translation.gettext)
        await self.send_json(
            {"type": "refused", "code": refusal.code, "reason": reason, "request": request}
        )
