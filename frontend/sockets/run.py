"""A worker tells nobody of its progress, so one task polls for all who watch a run."""

import asyncio
from typing import Any

from django.utils import translation

from frontend import sync_bridge
from frontend.sockets.base import Socket
from games.accounts.models import Visitor
from games.classroom.realtime.snapshots import as_text
from games.core.pubsub import Publication
from games.experiments import runs
from games.experiments.models import Run

_watching: set["RunSocket"] = set()
_has_a_watcher = asyncio.Event()


class RunSocket(Socket):
    revision = -1

    def find_subject(self, visitor: Visitor, uid: Any) -> int | None:
        return Run.objects.filter(visitor.owns(), uid=uid).values_list("pk", flat=True).first()

    async def send_snapshot(self) -> None:
        self.revision, text, is_unfinished = await sync_bridge.call_aside(self._snapshot)
        (_watching.add if is_unfinished and not self.has_ended else _watching.discard)(self)
        _has_a_watcher.set()
        self.deliver(Publication("", text))

    def left(self) -> None:
        _watching.discard(self)

    def _snapshot(self) -> tuple[int, str, bool]:
        snapshot = runs.snapshot(self.subject_id)
        with translation.override(self.language):
            snapshot["error"] = snapshot["error"] and translation.gettext(snapshot["error"])
        return snapshot["revision"], as_text(snapshot), snapshot["status"] in Run.UNFINISHED


async def tell_watchers() -> None:
    while not _watching:
        _has_a_watcher.clear()
        await _has_a_watcher.wait()
    latest = await sync_bridge.call_aside(runs.revisions, {each.subject_id for each in _watching})
    for socket in list(_watching):
        # A slow browser skips frames.
        if latest.get(socket.subject_id) != socket.revision and not socket.is_behind:
            await socket.guarded(socket.send_snapshot())
