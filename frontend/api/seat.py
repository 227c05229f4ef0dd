"""A program's seat in a room. Its token is the one that the teacher got on adding the program."""

from typing import Annotated

from django.http import HttpRequest
from django.utils.translation import gettext
from ninja import Router
from ninja.errors import HttpError
from ninja.security import HttpBearer
from pydantic import Field

from frontend.api.seat_view import ViewOut, view_of
from games.accounts.rate_limits import RateLimit
from games.classroom.models import Player
from games.classroom.services.play import chat, moves
from games.classroom.services.students import presence, programs
from server_sim.i18n import phrase as _
from server_sim.play.choices import TurnName
from server_sim.schema import Schema, WholeNumber

REQUESTS = RateLimit("seat-requests", most=100, seconds=10)


class SeatRequest(HttpRequest):
    auth: Player


class SeatToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Player | None:
        player = programs.with_token(token)
        if player and not REQUESTS.spend(str(player.pk)):
            cause = _(
                "A program may send %(most)s requests in %(seconds)s seconds. Wait a moment.",
                most=REQUESTS.most,
                seconds=REQUESTS.seconds,
            )
            raise HttpError(429, cause.render(gettext))
        return player


router = Router(tags=["seat"], auth=SeatToken())

_Count = Annotated[WholeNumber, Field(ge=0, lt=2**31)]


class RoundIn(Schema):
    round: _Count


class MoveIn(RoundIn):
    """`option` is the `number` of one of the view's options.

    `part`, `round` and `turn` are those of the view, so that a late answer counts for no other.
    """

    part: _Count
    turn: TurnName
    option: _Count


class MessageIn(Schema):
    text: str


@router.get("/seat", summary="Read what the program's seat sees")
def read_seat(request: SeatRequest) -> ViewOut:
    """Call it about once a second. That also tells the room that the program is here."""
    player = request.auth
    presence.stay(player)
    view = view_of(player)
    if view.status == "your_turn":
        programs.let_think(player, view.seconds_left)
    return view


@router.post("/seat/move", summary="Make a move")
def make_move(request: SeatRequest, move: MoveIn) -> ViewOut:
    return _apply(
        request, moves.ChooseOption(request.auth.pk, move.round, move.part, move.turn, move.option)
    )


@router.post("/seat/next", summary="Go on from a round's result")
def leave_result(request: SeatRequest, asked: RoundIn) -> ViewOut:
    return _apply(request, moves.LeaveResult(request.auth.pk, asked.round))


@router.post("/seat/chat", summary="Write in the group's chat")
def send_message(request: SeatRequest, message: MessageIn) -> ViewOut:
    chat.send_message(request.auth.pk, message.text)
    return read_seat(request)


def _apply(request: SeatRequest, command: moves.PlayerCommand) -> ViewOut:
    [refusal] = moves.apply_commands([command])
    if refusal:
        raise refusal
    return read_seat(request)
