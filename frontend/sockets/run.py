"""A worker cannot reach the in-memory layer, so one task polls for all who watch a run."""

from django.utils.translation import gettext

from frontend import database
from frontend.sockets.base import Socket
from games.accounts.models import Visitor
from games.experiments import runs
from games.experiments.models import Run

_watching: set["RunSocket"] = set()


class RunSocket(Socket):
    revision = -1

    def find_subject(self, visitor: Visitor, uid: str) -> int | None:
        return Run.objects.filter(visitor.owns(), uid=uid).values_list("pk", flat=True).first()

    async def subscribe(self) -> None:
        """Watching starts with the first snapshot that shows an unfinished run."""

    async def send_snapshot(self) -> None:
        snapshot = await database.call(runs.snapshot, self.subject_id)
        self.revision = snapshot["revision"]
        if snapshot["status"] in Run.UNFINISHED:
            _watching.add(self)
        with self.in_own_language():
            snapshot["error"] = snapshot["error"] and gettext(snapshot["error"])
        await self.send_json(snapshot)

    async def changed(self, event: object) -> None:
        await self.send_snapshot()

    def left(self) -> None:
        _watching.discard(self)


async def tell_watchers() -> None:
    if not _watching:
        return
    latest = await database.call(runs.revisions, {socket.subject_id for socket in _watching})
    for socket in [each for each in _watching if latest.get(each.subject_id) != each.revision]:
        # It watches again once it has caught up, so a slow browser skips frames.
        _watching.discard(socket)
        await socket.channel_layer.send(socket.channel_name, {"type": "changed"})
