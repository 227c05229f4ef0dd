from typing import Annotated, Any
from uuid import UUID

from django.http import Http404
from django.utils.translation import gettext
from ninja import File, Router, Status, UploadedFile
from pydantic import BaseModel, Field

from frontend.api.auth import Request
from frontend.api.runs import RunOut, start
from frontend.slow_requests import PREVIEWS, run_in_pool
from games.logs import storage
from games.logs.run_kinds import labs
from server_sim.labs import LABS, Lab, acela
from server_sim.labs.acela import playground
from server_sim.labs.decima.playground import PuzzleAttempt as Moves
from server_sim.labs.decima.playground import standing
from server_sim.labs.lab import Action
from server_sim.labs.scoring.race import RaceAttempt as Trial
from server_sim.labs.scoring.race import tried
from server_sim.schema import Schema

router = Router(tags=["labs"])

MAX_QUERIES = 5000


class FileOut(BaseModel):
    id: UUID
    name: str


class Queries(Schema):
    """`model` is a run of yours that made one. With none, it is the generated fleet's."""

    model: UUID | None = None
    tasks: Annotated[
        list[dict[str, str | float | None]], Field(min_length=1, max_length=MAX_QUERIES)
    ]


class Prediction(BaseModel):
    """`basis` is model, or for a safe fallback unseen or too_little_data, which `note` explains."""

    seconds: float
    basis: str
    note: str | None


@router.post("/labs/{name}/files", response={201: FileOut}, summary="Upload a file for a lab")
def upload_file(request: Request, name: str, file: File[UploadedFile]) -> Status[FileOut]:
    """Delete it as you would a log."""
    if name not in LABS:
        raise Http404
    stored = storage.store(request.auth, file.name or "", file, name)
    return Status(201, FileOut(id=stored.uid, name=stored.name))


@router.post(
    "/labs/acela/predictions", response=list[Prediction], summary="Ask how long tasks take"
)
def predict(request: Request, queries: Queries) -> list[Prediction]:
    model = labs.model_for(request.auth, acela.LAB, queries.model)
    found = run_in_pool(PREVIEWS, acela.answer, model, queries.tasks)
    return [
        Prediction(
            seconds=seconds,
            basis=basis,
            note=note.render(gettext) if (note := found.note(at)) else None,
        )
        for at, (seconds, basis) in enumerate(zip(found.seconds, found.basis, strict=True))
    ]


@router.post("/previews/acela", include_in_schema=False)
def preview_night(request: Request, attempt: playground.NightAttempt) -> dict[str, Any]:
    return run_in_pool(PREVIEWS, playground.compared, attempt)


@router.post("/previews/decima", include_in_schema=False)
def preview_puzzle(request: Request, attempt: Moves) -> dict[str, Any]:
    return run_in_pool(PREVIEWS, standing, attempt)


@router.post("/previews/scoring", include_in_schema=False)
def preview_trial(request: Request, attempt: Trial) -> dict[str, Any]:
    return run_in_pool(PREVIEWS, tried, attempt)


def _add_route(lab: Lab, action: Action) -> None:
    kind = labs.kind_of(lab, action)

    def start_run(request: Request, asked: Any) -> Status[RunOut]:
        return start(request, kind, labs.filled_from_model(request.auth, lab, action, asked))

    start_run.__annotations__["asked"], start_run.__name__ = kind.parameters, kind.name
    path, summary = f"/labs/{lab.name}/{action.name}", f"{lab.title}: {action.summary}"
    router.post(path, response={202: RunOut}, summary=summary)(start_run)


for each in LABS.values():
    for own in each.all_actions:
        _add_route(each, own)
