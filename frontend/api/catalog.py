from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import BaseModel, create_model

from frontend.api.auth import Request
from frontend.presenters.debriefing import verdict_in_words
from games.catalog import entries, lesson_lookup
from games.catalog.models import Lesson, Reusable
from games.experiments import runs
from games.experiments.models import Run
from server_sim.schema import Name, Schema

router = Router(tags=["catalog"])


class EntryOut(BaseModel):
    id: UUID
    slug: str
    name: str
    is_preset: bool
    revision: str
    spec: dict[str, Any]


class LessonOut(EntryOut):
    rounds: int
    move_seconds: int


class FindingOut(BaseModel):
    holds: bool
    text: str


class VerdictOut(BaseModel):
    """A worker derives it, so ask again until `status` is `done`."""

    status: Run.Status
    claim: str | None = None
    holds: bool | None = None
    findings: list[FindingOut] = []


def entry_out(entry: Reusable) -> EntryOut:
    about = {"id": entry.uid, "slug": entry.slug, "name": str(entry), "is_preset": entry.is_preset}
    return EntryOut.model_validate(about | {"revision": entry.revision, "spec": entry.spec()})


@router.get("/lessons", response=list[LessonOut], summary="List the lessons")
def list_lessons(request: Request) -> list[LessonOut]:
    return [
        LessonOut(**dict(entry_out(row)), rounds=row.rounds, move_seconds=row.move_seconds)
        for row in lesson_lookup.lessons_of(request.auth)
    ]


@router.get("/lessons/{id}/verdict", response=VerdictOut, summary="See whether its claim holds")
def read_verdict(request: Request, id: UUID) -> VerdictOut:
    run = lesson_lookup.claim_check(
        get_object_or_404(entries.visible(Lesson, request.auth), uid=id).pk
    )
    found = verdict_in_words(runs.result_of(run)) if run.is_complete else {}
    return VerdictOut.model_validate({"status": run.status, **found})


def _add_routes(kind: str, model: type[Reusable]) -> None:
    body: Any = create_model(f"{model.__name__}In", __base__=Schema, name=Name, spec=model.schema)
    replacement: Any = create_model(
        f"{model.__name__}Replacement", __base__=body, revision=(Name | None, None)
    )
    noun = model._meta.verbose_name

    def route(method: str, path: str, action: str, summary: str, response: Any) -> Any:
        options = {"operation_id": f"{action}_{model._meta.model_name}", "summary": summary}
        return getattr(router, method)(f"/{kind}{path}", response=response, **options)

    def list_entries(request: Request) -> list[EntryOut]:
        return [entry_out(each) for each in entries.visible(model, request.auth)]

    def create(request: Request, entry: body) -> Status[EntryOut]:
        return Status(201, entry_out(entries.create(model, request.auth, **dict(entry))))

    def read(request: Request, id: UUID) -> EntryOut:
        return entry_out(get_object_or_404(entries.visible(model, request.auth), uid=id))

    def replace(request: Request, id: UUID, entry: replacement) -> EntryOut:
        """With the `revision` that you read, it is refused if someone has saved a newer one."""
        own = get_object_or_404(entries.owned(model, request.auth), uid=id)
        return entry_out(entries.update(own, **dict(entry)))

    def delete(request: Request, id: UUID) -> Status[None]:
        entries.delete(get_object_or_404(entries.owned(model, request.auth), uid=id))
        return Status(204, None)

    if model is not Lesson:
        route("get", "", "list", "List your own and the presets", list[EntryOut])(list_entries)
    route("post", "", "create", f"Create one {noun}", {201: EntryOut})(create)
    route("get", "/{id}", "read", f"Read one {noun}", EntryOut)(read)
    route("put", "/{id}", "replace", f"Replace your own {noun}", EntryOut)(replace)
    route("delete", "/{id}", "delete", f"Delete your own {noun}", {204: None})(delete)


for _kind, _model in entries.KINDS.items():
    _add_routes(_kind, _model)
