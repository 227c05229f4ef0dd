"""Building, copying and deleting one's own servers, actors, policy sets, lessons and sequences."""

from typing import TypeVar

from django.db import transaction
from django.db.models import ProtectedError, Q, QuerySet
from django.utils.translation import gettext

from games.accounts.allowance import check_may_make
from games.accounts.models import Visitor
from games.catalog import sequences
from games.catalog.models import Actor, Lesson, PolicySet, Reusable, Sequence, Server
from server_sim.errors import InputError, RefusedError
from server_sim.schema import Schema
from server_sim.text import phrase as _

PARTS: dict[str, type[Reusable]] = {"servers": Server, "actors": Actor, "policy-sets": PolicySet}
# Only a teacher can make these: a lesson's previews take the web process's time.
TEACHERS_KINDS: dict[str, type[Reusable]] = {"lessons": Lesson, "sequences": Sequence}
KINDS = PARTS | TEACHERS_KINDS
MOST_OF_A_KIND = 500

_Entry = TypeVar("_Entry", bound=Reusable)


def kind_of(model: type[Reusable]) -> str:
    return next(kind for kind, each in KINDS.items() if each is model)


def owned(model: type[_Entry], visitor: Visitor) -> QuerySet[_Entry]:
    return model._default_manager.filter(visitor.owns())


def visible(model: type[_Entry], visitor: Visitor) -> QuerySet[_Entry]:
    return model._default_manager.filter(visitor.owns() | Q(owner=None, visitor=""))


@transaction.atomic
def create(model: type[_Entry], visitor: Visitor, name: str, spec: Schema) -> _Entry:
    if model in TEACHERS_KINDS.values() and not visitor.user_id:
        raise RefusedError("sign_in", _("Sign in as a teacher to make your own."))
    if owned(model, visitor).count() >= MOST_OF_A_KIND:
        cause = _("You have %(most)s of these. Delete one first.", most=MOST_OF_A_KIND)
        raise RefusedError("too_many", cause)
    check_may_make(model, visitor)
    entry = model(**visitor.as_owner())
    entry.slug = entry.uid.hex
    return update(entry, name, spec)


@transaction.atomic
def update(entry: _Entry, name: str, spec: Schema) -> _Entry:
    if isinstance(spec, sequences.Sequence):
        _check_lessons(spec, Visitor("", entry.owner_id))
    entry.set_spec(spec)
    entry.name = name
    entry.save()
    return entry


def copy(entry: _Entry, visitor: Visitor) -> _Entry:
    name = gettext("Copy of %(name)s") % {"name": entry}
    try:
        return create(type(entry), visitor, name[:80], entry.schema.parse(entry.spec()))
    except InputError as error:
        cause = _("It cannot be copied: %(why)s.", why=error.problems[0].cause)
        raise RefusedError("unfit", cause) from None


def delete(entry: Reusable) -> None:
    """Rooms and runs have copies of their own, so only the catalog can stand in the way."""
    for sequence in Sequence.objects.filter(owner=entry.owner) if isinstance(entry, Lesson) else ():
        if any(entry.slug in step["lessons"] for step in sequence.contents["steps"]):
            raise RefusedError("in_use", _("The sequence “%(name)s” uses it.", name=str(sequence)))
    try:
        entry.delete()
    except ProtectedError as error:
        lesson = str(next(iter(error.protected_objects)))
        raise RefusedError("in_use", _("The lesson “%(name)s” uses it.", name=lesson)) from None


def _check_lessons(sequence: sequences.Sequence, owner: Visitor) -> None:
    known = set(visible(Lesson, owner).values_list("slug", flat=True))
    for at, step in enumerate(sequence.steps):
        if not known >= set(step.lessons):
            raise InputError.because(
                _("has a lesson that is gone, or is not yours"), "spec", "steps", at
            )
