"""A student's socket: moves come in, and snapshots go out."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from django.core.exceptions import ObjectDoesNotExist
from django.utils import translation
from pydantic import Field

from frontend import sync_bridge
from frontend.presenters.lessons import briefings
from frontend.sockets import live
from frontend.sockets.base import NOT_YOURS, TRY_AGAIN_LATER, Json, Socket
from games.accounts.models import Visitor
from games.classroom.models import Part
from games.classroom.queries import raw_sql
from games.classroom.realtime import notify, topics
from games.classroom.realtime.forecasts import forecaster
from games.classroom.realtime.snapshots import as_text
from games.classroom.services.play import chat, moves
from games.classroom.services.rooms import controls
from games.classroom.services.students import joining, presence, seating
from games.core.pubsub import Publication
from server_sim.play.choices import Choice, Plan, SeatName
from server_sim.play.predictions import Question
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


class _Predicted(_InRound):
    about: SeatName
    is_for_next_round: bool
    answer: str


class _Said(Schema):
    type: str
    text: str


class _Wish(Schema):
    type: str
    is_wanted: bool


def _enter(sockets: Sequence["PlayerSocket"]) -> list[tuple[Publication, Part | None] | Exception]:
    """Each snapshot, and the part in which its player has a seat."""
    browsers = raw_sql.browser_tokens([socket.subject_id for socket in sockets])
    allowed = [socket for socket in sockets if socket.is_among(browsers)]
    publications: dict[PlayerSocket, tuple[Publication, Part | None]] = {}
    entered = presence.enter([socket.subject_id for socket in allowed])
    for socket, (snapshot, part) in zip(allowed, entered, strict=True):
        if part:
            with translation.override(socket.language):
                each = briefings(part)
            # Until a student has a treatment, none of several is given away.
            treatment = snapshot.get("treatment", len(each) == 1)
            snapshot = snapshot | {"briefing": each[treatment - 1] if treatment else None}
        publication = Publication("", as_text(snapshot), presence.position_in(snapshot))
        publications[socket] = publication, part if "role" in snapshot else None
    return [publications.get(socket) or ObjectDoesNotExist() for socket in sockets]


_entering: sync_bridge.BatchedCalls["PlayerSocket", tuple[Publication, Part | None]] = (
    sync_bridge.BatchedCalls(_enter, most=25)
)
_entering_alone: sync_bridge.BatchedCalls["PlayerSocket", tuple[Publication, Part | None]] = (
    sync_bridge.BatchedCalls(_enter, most=5, bridge=sync_bridge.call_in_a_lull)
)
_acting: sync_bridge.BatchedCalls[moves.PlayerCommand, None] = sync_bridge.BatchedCalls(
    moves.apply_commands, most=150, seconds_apart=sync_bridge.SECONDS_BETWEEN_TRANSACTIONS
)
_acting_alone: sync_bridge.BatchedCalls[moves.PlayerCommand, None] = sync_bridge.BatchedCalls(
    moves.apply_commands, most=8, bridge=sync_bridge.call_in_a_lull
)


class PlayerSocket(Socket):
    # How far this browser has been told, and that beside the truth at the last look.
    _position: presence.Position | None = None
    _last_look: tuple[object, object] | None = None
    _is_entering = _is_alone = False
    _browser, _room_id = "", 0

    def find_subject(self, visitor: Visitor, uid: Any) -> int | None:
        # A removed player is let in, to be told so.
        room = joining.room_with_id(uid)
        player = room and joining.player_in(room, visitor, even_removed=True)
        self._browser, self._is_alone = visitor.token, bool(room and room.is_solo)
        self._room_id = room.pk if room else 0
        return player.pk if player else None

    def is_among(self, browsers: Mapping[int, str]) -> bool:
        """False once the seat has gone to another device, or the player has been deleted."""
        return browsers.get(self.subject_id) == self._browser

    def subscribe(self) -> None:
        self.subscribe_to(topics.of_player(self._room_id, self.subject_id))
        connected.add(self)
        forecaster.start()

    def left(self) -> None:
        connected.discard(self)
        live.stop_watching(self)

    async def send_snapshot(self) -> None:
        self._is_entering = True
        try:
            publication, part = await (_entering_alone if self._is_alone else _entering)(self)
            self._pass_on(publication)
            live.watch(self, part, "player", anew=True)
        finally:
            self._is_entering = False

    def deliver(self, publication: Publication) -> None:
        # A page with no seat yet cannot draw a group's state, which comes without the briefing.
        is_newly_seated = isinstance(self._position, str) and isinstance(publication.position, int)
        self._pass_on(Publication("", notify.STALE) if is_newly_seated else publication)

    def _pass_on(self, publication: Publication) -> None:
        position, before = publication.position, self._position
        is_late = isinstance(position, int) and isinstance(before, int) and position < before
        if position is not None and not is_late:
            self._position = position
        super().deliver(publication)

    def compare_with(self, truth: presence.Position) -> None:
        """A message may be on its way, so a difference counts once it has been seen twice."""
        look = None if self._is_entering or truth == self._position else (truth, self._position)
        if look and look == self._last_look:
            look = None
            self.deliver(Publication("", notify.STALE))
        self._last_look = look

    async def answer(self, request: Json) -> None:
        player_id, acting = self.subject_id, _acting_alone if self._is_alone else _acting
        if not self._is_alone:
            sync_bridge.call_in_a_lull.note_that_a_class_has_acted()
        match request.get("type"):
            case "move":
                move = _Move.parse(request)
                await acting(moves.SubmitMove(player_id, move.round, move.choice))
            case "plan":
                planned = _Planned.parse(request)
                await acting(moves.SetPlan(player_id, planned.round, planned.plan))
            case "predict":
                told = _Predicted.parse(request)
                question = Question(told.about, told.is_for_next_round)
                await acting(moves.Predict(player_id, told.round, question, told.answer))
            case "briefed":
                await acting(moves.FinishBriefing(player_id, _InRound.parse(request).round))
            case "next":
                await acting(moves.LeaveResult(player_id, _InRound.parse(request).round))
            case "say":
                await sync_bridge.call(chat.send_message, player_id, _Said.parse(request).text)
            case "time":
                is_wanted = _Wish.parse(request).is_wanted
                await sync_bridge.call(seating.set_double_time, player_id, is_wanted)
            case "action":
                await live.submit_action(self, request)
            case "pause":
                await sync_bridge.call(
                    controls.pause_alone, player_id, _Wish.parse(request).is_wanted
                )
            case "ping":
                return await self.send_json({"type": "pong", "mark": self._position})
            case _:
                return await super().answer(request)
        return await self.send_json({"type": "accepted", "request": request["type"]})


async def mark_connected_as_seen() -> None:
    if connected:
        await sync_bridge.call(raw_sql.mark_seen, {socket.subject_id for socket in connected})


async def find_those_behind() -> None:
    """Whatever pub/sub has lost, and whatever was changed with no word of it."""
    if not (sockets := list(connected)):
        return
    ids = {each.subject_id for each in sockets}
    try:
        positions, browsers = await sync_bridge.call(
            lambda: (presence.positions_of(ids), raw_sql.browser_tokens(ids))
        )
    except sync_bridge.OUTAGE:
        for socket in sockets:
            socket.hang_up(TRY_AGAIN_LATER)
        raise
    for socket in sockets:
        if socket.is_among(browsers):
            socket.compare_with(positions[socket.subject_id])
        else:
            socket.hang_up(NOT_YOURS)
