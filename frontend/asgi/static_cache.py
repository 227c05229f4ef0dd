"""A cache in memory of static files, since a class asks for thousands of them at once."""

import asyncio
from typing import Any
from weakref import WeakValueDictionary

from frontend.asgi.body_limit import Application, Message, Receive, Send

MAX_BYTES = 32_000_000

_ENDINGS = (".js", ".css", ".svg")
# For a small script these would be a fifth of all that is sent.
_NEEDLESS = {
    b"etag",
    b"last-modified",
    b"cross-origin-opener-policy",
    b"access-control-allow-origin",
}
_CONDITIONS = {b"range", b"if-none-match", b"if-modified-since"}


class StaticFileCache:
    def __init__(self, application: Application) -> None:
        self._application = application
        self._known: dict[object, tuple[Message, Message]] = {}
        self._locks: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()
        self._size = 0

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        is_plain = scope["method"] == "GET" and not _CONDITIONS & headers.keys()
        if not (is_plain and scope["path"].endswith(_ENDINGS)):
            await self._application(scope, receive, send)
            return
        key = scope["path"], scope["query_string"], headers.get(b"accept-encoding", b"")
        if not (answer := self._known.get(key)):
            # The first to ask fetches it for all who ask meanwhile.
            async with self._locks.setdefault(key, asyncio.Lock()):
                answer = self._known.get(key) or await self._fetch(key, scope, receive)
        for message in answer or ():
            await send(message)

    async def _fetch(
        self, key: object, scope: dict[str, Any], receive: Receive
    ) -> tuple[Message, Message] | None:
        sent: list[Message] = []

        async def note(message: Message) -> None:
            sent.append(message)

        await self._application(scope, receive, note)
        if not sent:
            return None
        body = b"".join(each.get("body", b"") for each in sent[1:])
        answer = sent[0], {"type": "http.response.body", "body": body}
        if sent[0]["status"] == 200 and _is_immutable(sent[0]):
            needed = [each for each in sent[0]["headers"] if each[0].lower() not in _NEEDLESS]
            answer = {**sent[0], "headers": needed}, answer[1]
            self._size += len(body) + len(repr(key))
            if self._size > MAX_BYTES:
                self._known, self._size = {}, len(body)
            self._known[key] = answer
        return answer


def _is_immutable(start: Message) -> bool:
    headers = {name.lower(): value for name, value in start["headers"]}
    return b"immutable" in headers.get(b"cache-control", b"") and b"set-cookie" not in headers
