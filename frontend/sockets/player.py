from typing import Annotated

from pydantic import Field

from frontend import database
from frontend.briefing import briefings
from frontend.sockets.base import Json, Socket
from games.accounts.models import Visitor
from games.classroom import announce, chat, clock, seating, turns
from games.classroom.models import Part, Player
from server_sim.play.choices import Choice, Plan
from server_sim.schema import Schema

_Count = Annotated[int, Field(strict=True, ge=0, lt=2**31)]

_connected: set["PlayerSocket"] = set()


class _Ping(Schema):
    type: str
    sequence: _Count | None = None


class _InRound(Schema):
    type: str
    round: _Count


class _Move(_InRound):
    choice: Choice


class _Planned(_InRound):
    plan: Plan


class _Said(Schema):
    type: str
    text: str


class _DoubleTime(Schema):
    type: str
    is_wanted: bool


class PlayerSocket(Socket):
    def find_subject(self, visitor: Visitor, uid: str) -> int | None:
        # A removed player is let in, to be told so.
        mine = Player.objects.filter(room__uid=uid, visitor=visitor.token)
        return mine.order_by("removed").values_list("pk", flat=True).first()

    async def subscribe(self) -> None:
        await self.join_channel(announce.player_channel(self.subject_id))
        _connected.add(self)

    def left(self) -> None:
        _connected.discard(self)

    async def send_snapshot(self) -> None:
        await self.send_json(await database.call(self._enter))

    def _enter(self) -> Json:
        snapshot = seating.enter(self.subject_id)
        if snapshot["type"] == "removed":
            return snapshot
        part = Part.objects.get(room__players=self.subject_id, number=snapshot["part"])
        with self.in_own_language():
            each = briefings(part)
        # Until a student has a treatment, none of several is given away.
        treatment = snapshot.get("treatment", len(each) == 1)
        return snapshot | {"briefing": each[treatment - 1] if treatment else None}

    async def answer(self, request: Json) -> None:
        player_id = self.subject_id
        match request.get("type"):
            case "move":
                move = _Move.parse(request)
                await database.call(turns.submit_move, player_id, move.round, move.choice)
            case "plan":
                planned = _Planned.parse(request)
                await database.call(turns.submit_plan, player_id, planned.round, planned.plan)
            case "next":
                await database.call(turns.leave_result, player_id, _InRound.parse(request).round)
            case "say":
                await database.call(chat.say, player_id, _Said.parse(request).text)
            case "time":
                is_wanted = _DoubleTime.parse(request).is_wanted
                await database.call(seating.set_double_time, player_id, is_wanted)
            case "ping":
                sequence = _Ping.parse(request).sequence
                fresh = await database.call(seating.is_up_to_date, player_id, sequence)
                return await self.send_json({"type": "pong" if fresh else "stale"})
            case _:
                return await super().answer(request)
        return await self.send_json({"type": "accepted", "request": request["type"]})


async def mark_connected_as_seen() -> None:
    if _connected:
        await database.call(clock.mark_seen, {socket.subject_id for socket in _connected})
