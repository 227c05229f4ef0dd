from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import BaseModel, create_model

from frontend.api.auth import Request
from games.catalog import entries
from games.catalog.models import Lesson, Reusable
from server_sim.schema import Name, Schema

router = Router(tags=["catalog"])


class EntryOut(BaseModel):
    id: UUID
    name: str
    is_preset: bool
    spec: dict[str, Any]


class LessonOut(BaseModel):
    slug: str
    name: str
    rounds: int
    move_seconds: int


def entry_out(entry: Reusable) -> EntryOut:
    is_preset = not (entry.owner_id or entry.visitor)
    return EntryOut(id=entry.uid, name=str(entry), is_preset=is_preset, spec=entry.spec())


@router.get("/lessons", response=list[LessonOut], summary="List the lessons")
def list_lessons(request: Request) -> list[LessonOut]:
    return [LessonOut.model_validate(each, from_attributes=True) for each in Lesson.objects.all()]


def _add_routes(kind: str, model: type[Reusable]) -> None:
    body: Any = create_model(f"{model.__name__}In", __base__=Schema, name=Name, spec=model.schema)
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

    def replace(request: Request, id: UUID, entry: body) -> EntryOut:
        own = get_object_or_404(entries.owned(model, request.auth), uid=id)
        return entry_out(entries.update(own, **dict(entry)))

    def delete(request: Request, id: UUID) -> Status[None]:
        entries.delete(get_object_or_404(entries.owned(model, request.auth), uid=id))
        return Status(204, None)

    route("get", "", "list", "List your own and the presets", list[EntryOut])(list_entries)
    route("post", "", "create", f"Create one {noun}", {201: EntryOut})(create)
    route("get", "/{id}", "read", f"Read one {noun}", EntryOut)(read)
    route("put", "/{id}", "replace", f"Replace your own {noun}", EntryOut)(replace)
    route("delete", "/{id}", "delete", f"Delete your own {noun}", {204: None})(delete)


for _kind, _model in entries.KINDS.items():
    _add_routes(_kind, _model)
