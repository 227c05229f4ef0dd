"""What rooms and runs have in common."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from ninja import File, Query, Router, Status, UploadedFile
from pydantic import BaseModel, Field, create_model

from frontend import uploads
from frontend.api.auth import Request
from frontend.presenters.links import page_of, share_link
from frontend.responses import download
from games.history import import_queue, services
from games.labels.models import HistoryItem, Labels
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _

MAX_ON_A_PAGE = 200
MAX_SECONDS_FOR_AN_IMPORT = 900
router = Router(tags=["history"])


class HistoryItemOut(BaseModel):
    id: UUID
    title: str
    note: str
    tags: list[str]
    created_at: datetime
    page: str
    share_link: str | None


class Filters(services.Search):
    limit: Annotated[int, Field(ge=1, le=MAX_ON_A_PAGE)] = 50
    offset: Annotated[int, Field(ge=0, lt=2**31)] = 0


class ImportOut(HistoryItemOut):
    type: Literal["room", "run", "course"]


def history_item_fields(request: Request, item: HistoryItem) -> dict[str, Any]:
    return {
        "id": item.uid,
        "title": item.title,
        "note": item.note,
        "tags": item.tag_list,
        "created_at": item.created_at,
        "page": page_of(item),
        "share_link": share_link(request, item),
    }


@router.post("/imports", response={201: ImportOut}, summary="Import a JSON export")
def import_export(request: Request, file: File[UploadedFile]) -> Status[ImportOut]:
    """It answers when the import is done, which for a large export takes a minute or two."""
    with uploads.place_to_wait():
        upload = import_queue.start(request.auth, file.name or "", file)
        item = uploads.wait_for_import(upload, MAX_SECONDS_FOR_AN_IMPORT)
    if item is None:
        cause = _("The import is still under way. It will be in your history when it is whole.")
        raise RefusedError("unfinished", cause)
    fields = history_item_fields(request, item) | {"type": item._meta.model_name}
    return Status(201, ImportOut(**fields))


def add_routes(
    to: Router,
    model: type[HistoryItem],
    shape: type[HistoryItemOut],
    out: Callable[[Request, Any], HistoryItemOut],
) -> None:
    noun = str(model._meta.model_name)
    page: Any = create_model(f"{model.__name__}Page", count=int, items=list[shape])  # type: ignore[valid-type]

    def route(method: str, path: str, action: str, summary: str, response: Any = shape) -> Any:
        options = {"operation_id": f"{action}_{noun}", "summary": summary}
        return getattr(to, method)(f"/{noun}s{path}", response=response, **options)

    def own(request: Request, id: UUID) -> HistoryItem:
        return get_object_or_404(model.open_to(request.auth), uid=id)

    def search(request: Request, filters: Query[Filters]) -> Any:
        rows = services.search(model.open_to(request.auth), filters)
        found = rows[filters.offset : filters.offset + filters.limit]
        return page(count=rows.count(), items=[out(request, item) for item in found])

    def read(request: Request, id: UUID) -> HistoryItemOut:
        return out(request, own(request, id))

    def relabel(request: Request, id: UUID, labels: Labels) -> HistoryItemOut:
        (item := own(request, id)).relabel(labels)
        return out(request, item)

    def delete(request: Request, id: UUID) -> Status[None]:
        services.delete(services.require_owner(own(request, id), request.auth))
        return Status(204, None)

    def share(request: Request, id: UUID) -> HistoryItemOut:
        item = services.require_owner(own(request, id), request.auth)
        services.share(item, request.method == "PUT")
        return out(request, item)

    def withdraw(request: Request, id: UUID) -> HistoryItemOut:
        return share(request, id)

    def export(request: Request, id: UUID, name: str) -> FileResponse:
        """`name` is `all.xlsx`, `all.json`, `codebook.csv`, or a table's name and `.csv`.

        A solved game also has `game.nfg`.
        """
        return download(own(request, id), name)

    route("get", "", "list", f"Search your {noun}s, the newest first", page)(search)
    route("get", "/{id}", "read", f"Read a {noun}")(read)
    route("patch", "/{id}", "relabel", "Change its title, note or tags")(relabel)
    route("delete", "/{id}", "delete", "Delete it for good", {204: None})(delete)
    route("put", "/{id}/share", "share", "Give it a read-only link")(share)
    route("delete", "/{id}/share", "withdraw", "Withdraw the link")(withdraw)
    route("get", "/{id}/exports/{name}", "export", "Download it", {200: bytes})(export)
