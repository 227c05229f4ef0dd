"""Refusing large requests. Django stores a whole body before its own checks run."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from django.utils.translation import gettext as _

from games.history.import_export import MAX_IMPORT_BYTES
from games.logs.storage import MAX_UPLOAD_BYTES

MAX_BODY_BYTES = 8_000_000
MAX_FILE_BYTES = {"imports": MAX_IMPORT_BYTES, "logs": MAX_UPLOAD_BYTES, "files": MAX_UPLOAD_BYTES}

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]


def limit_body_size(application: Application) -> Application:
    async def guarded(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        largest = MAX_BODY_BYTES + MAX_FILE_BYTES.get(
            scope["path"].rstrip("/").rpartition("/")[2], 0
        )
        if b"transfer-encoding" in headers:
            await _refuse(send, 411, _("A request must state its length."))
        elif int(headers.get(b"content-length", 0)) > largest:
            reason = _("A request can be at most %(limit)s MB.") % {"limit": largest // 10**6}
            await _refuse(send, 413, reason)
        else:
            await application(scope, receive, send)

    return guarded


async def _refuse(send: Send, status: int, reason: str) -> None:
    headers = [(b"content-type", b"text/plain; charset=utf-8")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": reason.encode()})
