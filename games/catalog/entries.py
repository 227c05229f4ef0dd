"""Building, copying and deleting one's own servers, actors and policy sets."""

from typing import TypeVar

from django.db import transaction
from django.db.models import ProtectedError, Q, QuerySet
from django.utils.translation import gettext

from games.accounts.models import Visitor
from games.catalog.models import Actor, PolicySet, Reusable, Server
from server_sim.errors import RefusedError
from server_sim.schema import Schema
from server_sim.text import phrase as _

KINDS: dict[str, type[Reusable]] = {"servers": Server, "actors": Actor, "policy-sets": PolicySet}
MOST_OF_A_KIND = 500

_Entry = TypeVar("_Entry", bound=Reusable)


def owned(model: type[_Entry], visitor: Visitor) -> QuerySet[_Entry]:
    return model._default_manager.filter(visitor.owns())


def visible(model: type[_Entry], visitor: Visitor) -> QuerySet[_Entry]:
    return model._default_manager.filter(visitor.owns() | Q(owner=None, visitor=""))


@transaction.atomic
def create(model: type[_Entry], visitor: Visitor, name: str, spec: Schema) -> _Entry:
    if owned(model, visitor).count() >= MOST_OF_A_KIND:
        cause = _("You have %(most)s of these. Delete one first.", most=MOST_OF_A_KIND)
        raise RefusedError("too_many", cause)
    entry = model(**visitor.as_owner())
    entry.slug = entry.uid.hex
    return update(entry, name, spec)


def update(entry: _Entry, name: str, spec: Schema) -> _Entry:
    entry.set_spec(spec)
    entry.name = name
    entry.save()
    return entry


def copy(entry: _Entry, visitor: Visitor) -> _Entry:
    name = gettext("Copy of %(name)s") % {"name": entry}
    return create(type(entry), visitor, name[:80], entry.schema.parse(entry.spec()))


def delete(entry: Reusable) -> None:
    """Rooms and runs have copies of their own, so only a lesson can stand in the way."""
    try:
        entry.delete()
    except ProtectedError as error:
        lesson = str(next(iter(error.protected_objects)))
        raise RefusedError("in_use", _("The lesson “%(name)s” uses it.", name=lesson)) from None
