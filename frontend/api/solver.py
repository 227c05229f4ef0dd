from typing import Annotated, Any
from uuid import UUID

from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja import File, Router, Status, UploadedFile
from pydantic import BaseModel, Field

from frontend.api.auth import Request
from frontend.api.runs import RunOut, start
from frontend.forms.number_fields import decimal_mark
from frontend.slow_requests import PREVIEWS, UPLOADS, run_in_pool
from games.classroom.models import Room
from games.classroom.queries.rounds import observed_play_of
from games.experiments.run_kinds import advice, rationality, solution, tournament, trigger
from server_sim.io.documents import MAX_BYTES
from server_sim.io.numbers import DecimalMark
from server_sim.theory import Comparison, Game, GameProblem, Tournament, TriggerProblem, read_game

router = Router(tags=["solver"])

_STARTED = {202: RunOut}


class TableIn(BaseModel):
    text: Annotated[str, Field(max_length=MAX_BYTES)]


@router.post("/games", response=Game, summary="Read a game from JSON, CSV, xlsx or .nfg")
def read_game_file(request: Request, file: File[UploadedFile]) -> Any:
    """Nothing is stored. The answer is what `/solutions` takes as its `game`."""
    # Whoever writes decimal commas may have made the file, or may have been sent it.
    mark: DecimalMark = "unknown" if decimal_mark() == "comma" else "point"
    return run_in_pool(
        UPLOADS, read_game, file.read(MAX_BYTES + 1), file.name or "", mark
    ).to_json()


@router.post("/previews/game", include_in_schema=False)
def preview_game(request: Request, table: TableIn) -> dict[str, Any]:
    return run_in_pool(PREVIEWS, read_game, table.text, "", decimal_mark()).to_json()


@router.post("/solutions", response=_STARTED, summary="Start solving a game")
def start_solution(request: Request, puzzle: GameProblem) -> Status[RunOut]:
    return start(request, solution.KIND, puzzle, puzzle.game.title if puzzle.game else None)


@router.post("/triggers", response=_STARTED, summary="Start judging a trigger strategy")
def start_trigger(request: Request, standoff: TriggerProblem) -> Status[RunOut]:
    return start(request, trigger.KIND, standoff)


@router.post("/advice", response=_STARTED, summary="Start ranking policy sets for LA")
def start_advice(request: Request, comparison: Comparison) -> Status[RunOut]:
    return start(request, advice.KIND, comparison)


@router.post("/tournaments", response=_STARTED, summary="Start a tournament of the bots")
def start_tournament(request: Request, plan: Tournament) -> Status[RunOut]:
    return start(request, tournament.KIND, plan)


@router.post("/rooms/{id}/rationality", response=_STARTED, summary="Start fitting λ to its moves")
def start_rationality(
    request: Request, id: UUID, part: int | None = None, treatment: int = 1
) -> Status[RunOut]:
    """Of one lesson in the room: by default the latest."""
    room = get_object_or_404(Room.open_to(request.auth), uid=id)
    played = {each.number: each for each in room.parts.all()}.get(part or room.part_number)
    if played is None or not 1 <= treatment <= len(played.games):
        raise Http404
    return start(
        request,
        rationality.KIND,
        observed_play_of(played, treatment),
        rationality.title_for(room.title),
    )
