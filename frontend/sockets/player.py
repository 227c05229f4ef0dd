from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from django.core.exceptions import ObjectDoesNotExist
from django.utils import translation
from pydantic import Field

from frontend import database
from frontend.briefing import briefings
from frontend.sockets import live
from frontend.sockets.base import NOT_YOURS, TRY_AGAIN_LATER, Json, Socket
from games.accounts.models import Visitor
from games.classroom import addresses, announce, chat, joining, presence, rooms, seating, turns
from games.classroom.models import Part
from games.classroom.snapshots import as_text
from games.post import Letter
from server_sim.play.choices import Choice, Plan
from server_sim.schema import Schema

_Count = Annotated[int, Field(strict=True, ge=0, lt=2**31)]

connected: set["PlayerSocket"] = set()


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


class _Wish(Schema):
    type: str
    is_wanted: bool


def _enter(sockets: Sequence["PlayerSocket"]) -> list[tuple[Letter, Part | None] | Exception]:
    """Each snapshot, and the part in which its player has a seat."""
    browsers = presence.browsers_of([socket.subject_id for socket in sockets])
    allowed = [socket for socket in sockets if socket.is_among(browsers)]
    letters: dict[PlayerSocket, tuple[Letter, Part | None]] = {}
    entered = presence.enter([socket.subject_id for socket in allowed])
    for socket, (snapshot, part) in zip(allowed, entered, strict=True):
        if part:
            with translation.override(socket.language):
                each = briefings(part)
            # Until a student has a treatment, none of several is given away.
            treatment = snapshot.get("treatment", len(each) == 1)
            snapshot = snapshot | {"briefing": each[treatment - 1] if treatment else None}
        letter = Letter("", as_text(snapshot), presence.mark_in(snapshot))
        letters[socket] = letter, part if "role" in snapshot else None
    return [letters.get(socket) or ObjectDoesNotExist() for socket in sockets]


_entering: database.Batched["PlayerSocket", tuple[Letter, Part | None]] = database.Batched(
    _enter, most=25
)
_acting: database.Batched[turns.Act, None] = database.Batched(turns.carry_out, most=50)


class PlayerSocket(Socket):
    # How far this browser has been told, and that beside the truth at the last look.
    _mark: presence.Mark | None = None
    _last_look: tuple[object, object] | None = None
    _is_entering = False
    _browser = ""

    def find_subject(self, visitor: Visitor, uid: Any) -> int | None:
        # A removed player is let in, to be told so.
        room = joining.room_with_id(uid)
        player = room and joining.player_in(room, visitor, even_removed=True)
        self._browser = visitor.token
        return player.pk if player else None

    def is_among(self, browsers: Mapping[int, str]) -> bool:
        """False once the seat has gone to another device, or the player has been deleted."""
        return browsers.get(self.subject_id) == self._browser

    def subscribe(self) -> None:
        self.open_box(addresses.of_player(self.subject_id))
        connected.add(self)

    def left(self) -> None:
        connected.discard(self)
        live.stop_watching(self)

    async def send_snapshot(self) -> None:
        self._is_entering = True
        try:
            letter, part = await _entering(self)
            self.deliver(letter)
            live.watch(self, part, "player", anew=True)
        finally:
            self._is_entering = False

    def deliver(self, letter: Letter) -> None:
        mark, before = letter.mark, self._mark
        is_late = isinstance(mark, int) and isinstance(before, int) and mark < before
        if mark is not None and not is_late:
            self._mark = mark
        super().deliver(letter)

    def compare_with(self, truth: presence.Mark) -> None:
        """A letter may be on its way, so a difference counts once it has been seen twice."""
        look = None if self._is_entering or truth == self._mark else (truth, self._mark)
        if look and look == self._last_look:
            look = None
            self.deliver(Letter("", announce.STALE))
        self._last_look = look

    async def answer(self, request: Json) -> None:
        player_id = self.subject_id
        match request.get("type"):
            case "move":
                move = _Move.parse(request)
                await _acting(turns.Moving(player_id, move.round, move.choice))
            case "plan":
                planned = _Planned.parse(request)
                await _acting(turns.Planning(player_id, planned.round, planned.plan))
            case "next":
                await _acting(turns.LeavingResult(player_id, _InRound.parse(request).round))
            case "say":
                await database.call(chat.say, player_id, _Said.parse(request).text)
            case "time":
                is_wanted = _Wish.parse(request).is_wanted
                await database.call(seating.set_double_time, player_id, is_wanted)
            case "deed":
                await live.do(self, request)
            case "pause":
                await database.call(rooms.pause_alone, player_id, _Wish.parse(request).is_wanted)
            case "ping":
                return await self.send_json({"type": "pong", "mark": self._mark})
            case _:
                return await super().answer(request)
        return await self.send_json({"type": "accepted", "request": request["type"]})


async def mark_connected_as_seen() -> None:
    if connected:
        await database.call(presence.mark_seen, {socket.subject_id for socket in connected})


async def find_those_behind() -> None:
    """Whatever the post has lost, and whatever was changed with no word of it."""
    if not (sockets := list(connected)):
        return
    ids = {each.subject_id for each in sockets}
    try:
        marks, browsers = await database.call(
            lambda: (presence.marks_of(ids), presence.browsers_of(ids))
        )
    except database.OUTAGE:
        for socket in sockets:
            socket.hang_up(TRY_AGAIN_LATER)
        raise
    for socket in sockets:
        if socket.is_among(browsers):
            socket.compare_with(marks[socket.subject_id])
        else:
            socket.hang_up(NOT_YOURS)
