from typing import Annotated, Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.errors import AuthenticationError
from pydantic import BaseModel, Field

from frontend.api import history
from frontend.api.auth import Request
from frontend.links import join_link
from games.catalog import entries
from games.catalog.models import Lesson, PolicySet
from games.catalog.presets import OPEN_SERVER
from games.classroom import rooms, seating
from games.classroom.models import Room
from games.classroom.table import load_tables
from server_sim.errors import InputError
from server_sim.play.bots import Lineup
from server_sim.play.choices import Role
from server_sim.play.rules import MOST_ROUNDS
from server_sim.schema import Name, Schema, WholeNumber
from server_sim.text import phrase as _

router = Router(tags=["rooms"])


class RoomIn(Schema):
    """`levers` is the id of a policy set. What is left out is as the lesson says."""

    lesson: Name = OPEN_SERVER
    title: Name | None = None
    rounds: Annotated[WholeNumber, Field(ge=1, le=MOST_ROUNDS)] | None = None
    move_seconds: Annotated[WholeNumber, Field(ge=5, le=3600)] | None = None
    levers: UUID | None = None
    bots: Lineup = Lineup()


class RoomOut(history.KeptOut):
    status: Room.Status
    code: str | None
    join_link: str | None


class SeatOut(BaseModel):
    """A bot has no nickname."""

    role: Role
    nickname: str | None
    total: float


class GroupOut(BaseModel):
    number: int
    round: int
    finished: bool
    seats: list[SeatOut]


def room_out(request: Request, room: Room) -> RoomOut:
    own = {"status": room.status, "code": room.code, "join_link": join_link(request, room)}
    return RoomOut(**history.kept_fields(request, room) | own)


history.add_routes(router, Room, RoomOut, room_out)


@router.post("/rooms", response={201: RoomOut}, summary="Create a room")
def create_room(request: Request, room: RoomIn) -> Status[RoomOut]:
    if not request.auth.user_id:
        raise AuthenticationError
    if (lesson := Lesson.objects.filter(slug=room.lesson).first()) is None:
        raise InputError.because(_("no lesson has this slug"), "lesson")
    sets = entries.visible(PolicySet, request.auth)
    levers = sets.filter(uid=room.levers).first() if room.levers else None
    if room.levers and levers is None:
        raise InputError.because(_("you have no policy set with this id"), "levers")
    timing = {"rounds": room.rounds, "move_seconds": room.move_seconds}
    made = rooms.create_room(
        request.auth, lesson, title=room.title or "", levers=levers, bots=room.bots, **timing
    )
    return Status(201, room_out(request, made))


@router.get("/rooms/{id}/groups", response=list[GroupOut], summary="See where each group is")
def list_groups(request: Request, id: UUID) -> list[GroupOut]:
    return [
        GroupOut(
            number=table.group.number,
            round=table.round.number,
            finished=table.group.finished,
            seats=[
                SeatOut(
                    role=role,
                    nickname=seat.player.nickname if seat.player else None,
                    total=seat.score,
                )
                for role, seat in table.seats.items()
            ],
        )
        for table in load_tables(_own(request, id).groups.all())
    ]


@router.post("/rooms/{id}/controls/{action}", response=RoomOut, summary="Start, pause or end it")
def control_room(
    request: Request, id: UUID, action: Literal["start", "pause", "resume", "add-time", "end"]
) -> RoomOut:
    rooms.CONTROLS[action](_own(request, id).pk)
    return room_out(request, _own(request, id))


@router.delete("/rooms/{id}/players/{player_id}", response={204: None}, include_in_schema=False)
def remove_player(request: Request, id: UUID, player_id: int) -> Status[None]:
    seating.remove(_own(request, id).pk, player_id)
    return Status(204, None)


def _own(request: Request, id: UUID) -> Room:
    return get_object_or_404(Room, request.auth.owns(), uid=id)
