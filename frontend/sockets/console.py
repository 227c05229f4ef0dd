"""The teacher's two screens."""

from frontend import database, debriefing
from frontend.briefing import briefings, translated
from frontend.sockets.base import Json, Socket
from games.accounts.models import Visitor
from games.classroom import announce, projection, snapshots
from games.classroom.models import Part, Room


class _TeachersSocket(Socket):
    def find_subject(self, visitor: Visitor, uid: str) -> int | None:
        return Room.objects.filter(visitor.owns(), uid=uid).values_list("pk", flat=True).first()

    def snapshot(self) -> Json:
        """Runs on a database thread."""
        raise NotImplementedError

    async def send_snapshot(self) -> None:
        def in_words() -> Json:
            with self.in_own_language():
                return self.snapshot()

        await self.send_json(await database.call(in_words))


class ConsoleSocket(_TeachersSocket):
    async def subscribe(self) -> None:
        await self.join_channel(announce.console_channel(self.subject_id))

    def snapshot(self) -> Json:
        room = snapshots.for_console(self.subject_id)
        parts = {p.number: p for p in Room.objects.get(pk=self.subject_id).parts_worth_listing()}
        listed = [
            {
                "number": p.number,
                "name": p.name,
                "note": translated(p.note),
                "has_begun": bool(p.started_at),
            }
            for p in parts.values()
        ]
        current = parts.get(room["part"]) or Part.objects.get(
            room=self.subject_id, number=room["part"]
        )
        return room | {"parts": listed, "briefings": briefings(current)}


class ProjectorSocket(_TeachersSocket):
    async def subscribe(self) -> None:
        """It asks now and then, so that nothing meant for the console can reach it."""

    def snapshot(self) -> Json:
        shown = projection.for_projector(self.subject_id)
        part = Part.objects.select_related("debrief").get(
            room=self.subject_id, number=shown["part"]
        )
        debrief = debriefing.for_the_class(part) if part.ended_at else None
        return shown | {"briefings": briefings(part), "debrief": debrief}
