"""What every socket does: checking who opens it, subscribing, and limiting its messages."""

import asyncio
import time
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs

from channels.consumer import get_handler_name
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, parse_cookie
from django.http.request import split_domain_port, validate_host
from django.utils import translation

from frontend import sync_bridge
from frontend.visitors import visitor_in
from games.accounts import tokens
from games.accounts.models import Visitor
from games.accounts.sessions import SessionStore
from games.classroom.realtime.snapshots import as_text
from games.core import disk_space
from games.core.pubsub import Publication, pubsub
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase as _
from server_sim.io.documents import parse_document

Json = dict[str, Any]

NOT_YOURS = 4403
DISK_FULL = 4507
TRY_AGAIN_LATER = 1013
MAX_MESSAGES_A_SECOND = 30
# A console gets one for each group at once.
MAX_UNSENT = 3000


class Socket(AsyncWebsocketConsumer):
    """A browser's line to one thing that it may see. It starts with a snapshot of that thing."""

    # The process listens to the channel layer once for all its sockets; see `games.core.pubsub`.
    channel_layer_alias = ""

    subject_id: int
    has_ended = False
    _address = ""
    _second = 0
    _messages_this_second = 0

    def find_subject(self, visitor: Visitor, uid: Any) -> int | None:
        """Runs on a database thread. None turns the browser away."""
        raise NotImplementedError

    def subscribe(self) -> None:
        """Once the subject is known, and before its snapshot is taken."""

    async def send_snapshot(self) -> None:
        raise NotImplementedError

    def left(self) -> None:
        """Called however the socket ends; `disconnect` is skipped after an error."""

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        # With a queue and a task of its own, a slow phone keeps nobody else waiting.
        self._unsent: asyncio.Queue[Any] = asyncio.Queue(MAX_UNSENT)
        self.scope, self.base_send = scope, self._unsent.put
        sending = asyncio.create_task(self._keep_sending(send))
        try:
            # With no channel of its own, it can do without the task that Channels makes for
            # each message in order to wait for two sources at once.
            with suppress(StopConsumer):
                while True:
                    await self.dispatch(await receive())
        finally:
            sending.cancel()
            self.has_ended = True
            if self._address:
                pubsub.unsubscribe_from(self._address, self.deliver)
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
        self.subject_id = await _admitting(self)
        self.subscribe()
        if self._address:
            await pubsub.until_heard(self._address)
        await self.send_snapshot()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not hasattr(self, "subject_id"):
            return
        kind = None
        try:
            self._count_message()
            request = parse_document(bytes_data or text_data or "", "message.json")
            request = request if isinstance(request, dict) else {}
            kind = str(request.get("type")).encode(errors="replace").decode()[:20]
            await self.answer(request)
        except InputError as error:
            cause = _("Bad message: %(why)s", why=error.problems[0].render())
            await self._refuse(RefusedError("illegal", cause), kind)
        except RefusedError as refusal:
            await self._refuse(refusal, kind)

    async def dispatch(self, message: Any) -> None:
        # Channels would visit a thread to tidy connections; `sync_bridge` tidies its own.
        await self.guarded(getattr(self, get_handler_name(message))(message))

    async def guarded(self, work: Awaitable[None]) -> None:
        try:
            await work
        except ObjectDoesNotExist:
            self.hang_up(NOT_YOURS)
        except sync_bridge.OUTAGE as error:
            self.hang_up(DISK_FULL if disk_space.is_the_cause_of(error) else TRY_AGAIN_LATER)

    def check_access(self) -> int:
        """Runs on a database thread, and returns the subject."""
        scope: Any = self.scope
        uid = scope["url_route"]["kwargs"]["uid"]
        found = self.find_subject(visitor_behind(scope), uid) if is_from_our_page(scope) else None
        if found is None:
            raise ObjectDoesNotExist
        return found

    def subscribe_to(self, topic: str) -> None:
        self._address = topic
        pubsub.subscribe_to(topic, self.deliver)

    def deliver(self, publication: Publication) -> None:
        self.deliver_at_once(publication)

    def deliver_at_once(self, publication: Publication) -> None:
        self._push({"type": "websocket.send", "text": publication.text})

    def hang_up(self, code: int) -> None:
        self._push({"type": "websocket.close", "code": code})
        self.left()

    @property
    def is_behind(self) -> bool:
        return not self._unsent.empty()

    async def send_json(self, message: Json) -> None:
        await self.send(as_text(message))

    @property
    def language(self) -> str:
        asked = parse_qs(self.scope["query_string"].decode("latin-1")).get("language", [""])[0]
        return asked if asked in dict(settings.LANGUAGES) else str(settings.LANGUAGE_CODE)

    def _push(self, event: Json) -> None:
        # A browser that is this far behind finds out by its ping, and starts anew.
        with suppress(asyncio.QueueFull):
            self._unsent.put_nowait(event)

    async def _keep_sending(self, send: Any) -> None:
        # The server raises either of these once the browser has gone.
        with suppress(OSError, RuntimeError):
            while True:
                await send(event := await self._unsent.get())
                if event["type"] == "websocket.close":
                    break
        while True:
            await self._unsent.get()

    def _count_message(self) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._messages_this_second = second, 0
        self._messages_this_second += 1
        if self._messages_this_second > MAX_MESSAGES_A_SECOND:
            raise RefusedError("too_fast", _("Too many messages at once. Wait a second."))

    async def _refuse(self, refusal: RefusedError, request: str | None) -> None:
        with translation.override(self.language):
            # It may quote the message, which may hold half a character.
            reason = refusal.reason.render(translation.gettext).encode(errors="replace").decode()
        await self.send_json(
            {"type": "refused", "code": refusal.code, "reason": reason, "request": request}
        )


def _check_access_of_each(sockets: Sequence[Socket]) -> list[int | Exception]:
    subjects: list[int | Exception] = []
    for socket in sockets:
        try:
            subjects.append(socket.check_access())
        except ObjectDoesNotExist as refusal:
            subjects.append(refusal)
    return subjects


_admitting: sync_bridge.BatchedCalls[Socket, int] = sync_bridge.BatchedCalls(
    _check_access_of_each, most=25, bridge=sync_bridge.call_for_a_crowd
)

Scope = dict[str, Any]


def visitor_behind(scope: Scope) -> Visitor:
    """Runs on a database thread. A script shows its token, as it does to the API."""
    headers = _headers(scope)
    scheme, _space, token = headers.get(b"authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return tokens.visitor_with(token) or Visitor("")
    request = HttpRequest()
    key = parse_cookie(headers.get(b"cookie", "")).get(settings.SESSION_COOKIE_NAME, "")
    request.session = SessionStore(key)
    return visitor_in(request.session, auth.get_user(request).pk)


def is_from_our_page(scope: Scope) -> bool:
    """Ports count too: cookies are shared with every other app on this host."""
    headers = _headers(scope)
    origin, host = headers.get(b"origin"), headers.get(b"host", "")
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        return False
    # Every browser names the origin, so a client that does not is no page of another site.
    if origin is None or origin in settings.CSRF_TRUSTED_ORIGINS:
        return True
    return origin.partition("://")[2] == host


def _headers(scope: Scope) -> dict[bytes, str]:
    return {name: value.decode("latin-1") for name, value in scope["headers"]}
