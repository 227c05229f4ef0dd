"""Finding, sharing and deleting rooms and runs."""

from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from pydantic import BaseModel

from games.accounts.models import Owned, Visitor
from games.catalog.entries import KINDS
from games.classroom.lesson_cache import parse_setup
from games.classroom.models import Room
from games.classroom.services.rooms.deleting import delete_room
from games.core.wal_checkpoint import truncate_wal
from games.experiments.models import Run
from games.labels.models import HistoryItem, casefolded
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase as _

MAX_WORDS = 20

_Item = TypeVar("_Item", bound=HistoryItem)


class Search(BaseModel):
    """Each word in `q` must be in the title, note, tags or summary. Only runs have a kind."""

    q: str = ""
    tag: str = ""
    status: str = ""
    kind: str = ""


def search(rows: QuerySet[Any], asked: Search) -> QuerySet[Any]:
    for word in casefolded(asked.q).split()[:MAX_WORDS]:
        rows = rows.filter(search_text__contains=word)
    if tag := casefolded(asked.tag).strip():
        rows = rows.filter(tags__contains=f",{tag},")
    if asked.status:
        rows = rows.filter(status=casefolded(asked.status))
    return rows.filter(kind=casefolded(asked.kind)) if asked.kind and rows.model is Run else rows


def tags_in(rows: QuerySet[Any]) -> list[str]:
    stored = rows.order_by().values_list("tags", flat=True).distinct()
    return sorted({tag for tags in stored for tag in tags.split(",") if tag})


def require_owner(item: _Item, visitor: Visitor) -> _Item:
    if not item.is_owned_by(visitor):
        raise PermissionDenied
    return item


def share(item: HistoryItem, is_shared: bool) -> None:
    if is_shared and not item.is_complete:
        raise RefusedError("unfinished", _("You can share it after it has ended."))
    if is_shared and isinstance(item, Room) and item.players.filter(consents=False).exists():
        cause = _(
            "A student in this room has declined consent, and a link would show their moves. Pass "
            "on the export for research instead."
        )
        raise RefusedError("no_consent", cause)
    item.set_shared(is_shared)


def shared_by(token: str) -> Owned | None:
    models: list[type[Owned]] = [Run, Room, *KINDS.values()]
    found = (model._default_manager.filter(share_token=token).first() for model in models)
    return next(filter(None, found), None) if token else None


@transaction.atomic
def delete(item: HistoryItem) -> None:
    """A worker finds its run gone, and stops."""
    if not isinstance(item, Room):
        item.delete()
        transaction.on_commit(truncate_wal, robust=True)
    elif item.status in Room.IN_PLAY and not item.is_solo and _opens(item):
        raise RefusedError("playing", _("End the game before you delete the room."))
    else:
        delete_room(item.pk)


def _opens(room: Room) -> bool:
    """One whose plugin is gone can be neither played nor ended."""
    try:
        parse_setup(room.current_part().contents)
    except InputError:
        return False
    return True
