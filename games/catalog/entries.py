"""Building, copying and deleting one's own servers, actors, policy sets, lessons and sequences."""

from typing import TypeVar

from django.db import transaction
from django.db.models import ProtectedError, Q, QuerySet
from django.utils.translation import gettext

from games.accounts.models import Visitor
from games.accounts.quotas import check_quota
from games.catalog import sequences
from games.catalog.models import Actor, Lesson, PolicySet, Reusable, Sequence, Server
from server_sim import Scenario
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.lessons import shipped_lessons
from server_sim.schema import Schema

PARTS: dict[str, type[Reusable]] = {"servers": Server, "actors": Actor, "policy-sets": PolicySet}
# Only a teacher can make these: a lesson's previews take the web process's time.
TEACHERS_KINDS: dict[str, type[Reusable]] = {"lessons": Lesson, "sequences": Sequence}
KINDS = PARTS | TEACHERS_KINDS
MAX_OF_A_KIND = 500

_Entry = TypeVar("_Entry", bound=Reusable)


def kind_of(model: type[Reusable]) -> str:
    return next(kind for kind, each in KINDS.items() if each is model)


def owned(model: type[_Entry], visitor: Visitor) -> QuerySet[_Entry]:
    return model._default_manager.filter(visitor.owns())


def visible(model: type[_Entry], visitor: Visitor) -> QuerySet[_Entry]:
    return model._default_manager.filter(visitor.owns() | Q(owner=None, visitor=""))


def check_may_own(model: type[Reusable], visitor: Visitor) -> None:
    if model in TEACHERS_KINDS.values() and not visitor.user_id:
        raise RefusedError("sign_in", _("Sign in as a teacher to make your own."))


@transaction.atomic
def create(model: type[_Entry], visitor: Visitor, name: str, spec: Schema) -> _Entry:
    check_may_own(model, visitor)
    if owned(model, visitor).count() >= MAX_OF_A_KIND:
        cause = _("You have %(most)s of these. Delete one first.", most=MAX_OF_A_KIND)
        raise RefusedError("too_many", cause)
    check_quota(model, visitor)
    entry = model(**visitor.as_owner())
    entry.slug = entry.uid.hex
    return update(entry, name, spec)


@transaction.atomic
def update(entry: _Entry, name: str, spec: Schema, revision: str | None = None) -> _Entry:
    """With a `revision`, it is refused if the entry has been saved since it had that one."""
    if entry.pk:
        entry = type(entry)._default_manager.select_for_update(no_key=True).get(pk=entry.pk)
    if revision not in (None, entry.pk and entry.revision):
        cause = _("Not saved: a newer version was saved after you opened this one.")
        raise RefusedError("changed", cause)
    if isinstance(spec, sequences.Sequence):
        _check_lessons(spec, Visitor("", entry.owner_id))
    entry.set_spec(spec)
    entry.name = name
    entry.save()
    # As it will be read from now on, which is what its revision is made from.
    entry.refresh_from_db()
    return entry


@transaction.atomic
def copy(entry: _Entry, visitor: Visitor) -> _Entry:
    name = gettext("Copy of %(name)s") % {"name": entry}
    try:
        spec = entry.schema.parse(entry.spec())
        if isinstance(spec, sequences.Sequence):
            spec = _with_copies_of_its_lessons(spec, Visitor("", entry.owner_id), visitor)
        return create(type(entry), visitor, name[:80], spec)
    except InputError as error:
        cause = _("It cannot be copied: %(why)s.", why=error.problems[0].cause)
        raise RefusedError("unfit", cause) from None


def _with_copies_of_its_lessons(
    sequence: sequences.Sequence, author: Visitor, visitor: Visitor
) -> sequences.Sequence:
    """Sharing a sequence shares the author's own lessons in it, which it cannot do without."""
    slugs = {slug for step in sequence.steps for slug in step.lessons}
    private = owned(Lesson, author).filter(slug__in=slugs).exclude(visitor.owns())
    copies = {row.slug: create(Lesson, visitor, row.name, row.to_schema()).slug for row in private}
    steps = [
        step.changed(lessons=[copies.get(slug, slug) for slug in step.lessons])
        for step in sequence.steps
    ]
    return sequence.changed(steps=steps)


def delete(entry: Reusable) -> None:
    """Rooms and runs have copies of their own, so only the catalog can stand in the way."""
    if isinstance(entry, Lesson) and (reason := why_it_must_stay(entry)):
        raise RefusedError("in_use", reason)
    try:
        entry.delete()
    except ProtectedError as error:
        lesson = str(next(iter(error.protected_objects)))
        raise RefusedError("in_use", _("The lesson “%(name)s” uses it.", name=lesson)) from None


def names_used_in(parameters: Schema, visitor: Visitor) -> list[str]:
    """Of the servers and policy sets in the catalog that a run's scenario has, as they are."""
    holder = getattr(parameters, "commons", None) or parameters
    if not isinstance(scenario := getattr(holder, "scenario", holder), Scenario):
        return []
    server = scenario.server.to_json()
    in_force = getattr(holder, "own_policies", scenario.policies)
    policies = [each.to_json() for each in in_force]
    servers = (e for e in visible(Server, visitor) if e.spec().items() <= server.items())
    sets = (
        entry
        for entry in visible(PolicySet, visitor)
        if (own := entry.contents.get("policies")) and all(each in policies for each in own)
    )
    return [name for entry in (*servers, *sets) for name in (entry.name, str(entry))]


def why_it_must_stay(lesson: Lesson) -> Phrase | None:
    """What would break if the lesson were gone, if anything would."""
    if lesson.slug in shipped_lessons():
        return _(
            "“%(name)s” comes with Server Commons, and Play now and the teacher’s guides need the "
            "lessons that do.",
            name=str(lesson),
        )
    may_use_it = (
        Sequence.objects.filter(owner=lesson.owner) if lesson.owner else Sequence.objects.all()
    )
    for sequence in may_use_it:
        if any(lesson.slug in step.get("lessons", ()) for step in sequence.contents["steps"]):
            return _("The sequence “%(name)s” uses it.", name=str(sequence))
    return None


def _check_lessons(sequence: sequences.Sequence, owner: Visitor) -> None:
    """So that a room can be opened with every sequence that is saved."""
    slugs = {slug for step in sequence.steps for slug in step.lessons}
    rows = {row.slug: row for row in visible(Lesson, owner).filter(slug__in=slugs)}
    for at, step in enumerate(sequence.steps):
        place = "spec", "steps", at
        if not rows.keys() >= set(step.lessons):
            cause = _("one of its lessons has been deleted, or belongs to another teacher")
            raise InputError.because(cause, *place)
        try:
            played = [rows[slug].to_schema() for slug in step.lessons]
            if step.rounds:
                played = [each.with_rules(rounds=step.rounds) for each in played]
            sequences.check_go_together(played)
        except InputError as error:
            raise InputError.because(error.problems[0].cause, *place) from None
        except RefusedError as refusal:
            raise InputError.because(refusal.reason, *place) from None
