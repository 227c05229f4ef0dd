"""The teacher's two screens."""

import asyncio
from typing import Annotated, Any, Literal

from django.utils import timezone, translation
from pydantic import Field

from frontend import sync_bridge
from frontend.presenters import debriefing, room_questions
from frontend.presenters.lessons import briefings, translated
from frontend.sockets import live
from frontend.sockets.base import Json, Socket
from games.accounts.models import Visitor
from games.classroom.models import Part, Room
from games.classroom.realtime import projector, snapshots, topics
from games.classroom.services.rooms import lengths
from games.classroom.services.students.joining import MAX_PLAYERS
from games.core import disk_space
from games.core.pubsub import Publication
from server_sim.schema import Schema

SECONDS_TO_GATHER = 0.15

_listening: set["_TeachersSocket"] = set()


class _Sync(Schema):
    """`has` pairs each group's number with the sequence that the console shows."""

    type: str
    has: Annotated[tuple[tuple[int, int], ...], Field(max_length=MAX_PLAYERS)] = ()


class _TeachersSocket(Socket):
    screen: Literal["console", "projector"]

    def find_subject(self, visitor: Visitor, uid: Any) -> int | None:
        return Room.open_to(visitor).filter(uid=uid).values_list("pk", flat=True).first()

    def snapshot(self) -> Json:
        """Runs on a database thread."""
        raise NotImplementedError

    async def send_snapshot(self) -> None:
        def in_words() -> tuple[str, Part | None]:
            # Each time, since the teacher may have signed out or left the room.
            self.check_access()
            with translation.override(self.language):
                shown = self.snapshot()
            begun = Part.objects.filter(room=self.subject_id, started_at__isnull=False)
            return snapshots.as_text(shown), begun.filter(number=shown["part"]).first()

        text, part = await sync_bridge.call_aside(in_words)
        await self.send(text)
        live.watch(self, part, self.screen)

    def left(self) -> None:
        live.stop_watching(self)
        _listening.discard(self)

    async def check_again(self) -> None:
        await sync_bridge.call_aside(self.check_access)


class ConsoleSocket(_TeachersSocket):
    screen = "console"
    _has: tuple[tuple[int, int], ...] = ()
    _gathered: tuple[str, ...] = ()

    def subscribe(self) -> None:
        self.subscribe_to(topics.of_console(self.subject_id))
        _listening.add(self)

    def deliver(self, publication: Publication) -> None:
        """A hall makes hundreds of changes a second, and a screen can show only a few."""
        if not self._gathered:
            asyncio.get_running_loop().call_later(SECONDS_TO_GATHER, self._pass_on)
        self._gathered += (publication.text,)

    def _pass_on(self) -> None:
        messages, self._gathered = ",".join(dict.fromkeys(self._gathered)), ()
        super().deliver(Publication("", f'{{"type":"several","messages":[{messages}]}}'))

    async def answer(self, request: Json) -> None:
        if request.get("type") == "action":
            await live.submit_action(self, request)
            return await self.send_json({"type": "accepted", "request": "action"})
        if request.get("type") == "sync":
            self._has = _Sync.parse(request).has
        return await super().answer(request)

    def snapshot(self) -> Json:
        room = snapshots.for_console(self.subject_id, dict(self._has))
        row = Room.objects.get(pk=self.subject_id)
        parts = {p.number: p for p in row.parts_worth_listing()}
        listed = [
            {
                "number": p.number,
                "name": p.name,
                "note": translated(p.note),
                "has_begun": bool(p.started_at),
                "seconds_ago": p.started_at and (timezone.now() - p.started_at).total_seconds(),
            }
            for p in parts.values()
        ]
        current = parts.get(room["part"]) or Part.objects.get(
            room=self.subject_id, number=room["part"]
        )
        return room | {
            "parts": listed,
            "briefings": briefings(current),
            "random_length": lengths.to_come(row),
            "disk": disk_space.state(),
            "questions": room_questions.for_console(row, current),
        }


class ProjectorSocket(_TeachersSocket):
    """It asks now and then, so that nothing meant for the console can reach it."""

    screen = "projector"

    def subscribe(self) -> None:
        _listening.add(self)

    def snapshot(self) -> Json:
        shown = projector.for_projector(self.subject_id)
        part = Part.objects.select_related("debrief", "room").get(
            room=self.subject_id, number=shown["part"]
        )
        shown["briefings"] = briefings(part)
        shown["questions"] = room_questions.for_projector(part.room)
        if not part.ended_at:
            return shown
        following = Part.objects.filter(room=self.subject_id, started_at=None).first()
        return shown | {
            "debrief": debriefing.for_the_class(part),
            "beliefs": room_questions.beliefs_about(part),
            "so_far": debriefing.so_far(self.subject_id),
            "next": briefings(following) if following and shown["status"] != "ended" else [],
        }


async def cut_off_those_who_lost_access() -> None:
    """They get news without asking for it."""
    for socket in list(_listening):
        await socket.guarded(socket.check_again())
