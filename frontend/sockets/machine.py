"""A machine's dashboard. Each sample is pushed, and the page asks for the span that it plots."""

import asyncio
from collections.abc import Callable
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.utils import translation
from pydantic import BaseModel

from frontend import sync_bridge
from frontend.slow_requests import PREVIEWS, run_in_pool
from frontend.sockets.base import Json, Socket
from games.accounts.models import Visitor
from games.core.pubsub import Publication
from games.machines import dashboard, sources
from games.machines.receiving import topic_of


class MachineSocket(Socket):
    _source: sources.Source | None = None
    _pushing: asyncio.Task[None] | None = None
    _has_news = False

    def find_subject(self, visitor: Visitor, uid: Any) -> int | None:
        self._source = sources.find(visitor, uid)
        return self._source.machine_id if self._source else None

    def subscribe(self) -> None:
        self.subscribe_to(topic_of(self.subject_id))

    async def send_snapshot(self) -> None:
        await self._send("now", dashboard.now_of)

    async def answer(self, request: Json) -> None:
        if request.get("type") == "span":
            span = dashboard.Span.parse(request.get("span"))
            await self._send(
                "past",
                lambda source: run_in_pool(PREVIEWS, dashboard.past_of, source, span),
                span=span.to_json(),
            )
        elif request.get("type") == "ping":
            # So a silence is noticed, and a message that was lost is made up for.
            await self.send_snapshot()
        else:
            await super().answer(request)

    def deliver(self, publication: Publication) -> None:
        self._has_news = True
        if not self._pushing or self._pushing.done():
            self._pushing = asyncio.create_task(self._push_news())

    async def _push_news(self) -> None:
        # A slow browser skips samples.
        while self._has_news and not (self.has_ended or self.is_behind):
            self._has_news = False
            await self.guarded(self.send_snapshot())

    async def _send(
        self, kind: str, read: Callable[[sources.Source], BaseModel], **more: Any
    ) -> None:
        def message() -> Json:
            with translation.override(self.language):
                # Each time, since the link may have been withdrawn, or have lost its names.
                self.check_access()
                if (source := self._source) is None:
                    raise ObjectDoesNotExist
                return {"type": kind, **more, **read(source).model_dump()}

        await self.send_json(await sync_bridge.call_aside(message))
