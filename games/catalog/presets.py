"""What a new installation starts with."""

from hashlib import sha256
from typing import Any, TypeVar

from django.db import transaction
from django.utils.translation import gettext_noop

from games.catalog.models import Actor, Entry, Lesson, Policy, PolicySet, Sequence, Server
from games.catalog.shipped_sequences import SEQUENCES
from server_sim import lessons
from server_sim.lessons import shipped_lessons
from server_sim.play.rules import Lever
from server_sim.schema import Schema

OPEN_SERVER = "open-server"

# The start of the SHA-256 of each story as an earlier release worded it.
_EARLIER_STORIES = frozenset({
    "0e37c12adf24", "174df0464298", "2bea0ce741ba", "2c2a432ff88c", "6bf1caca319b", "825042b03615",
    "89676c08945b", "990575454d06", "a27d127b6cbb", "adc7304c0ed0", "b1a6e2c1e703", "b91c387a17d6",
    "d6761631ed8f", "d691a43af337", "dac0925ed43e", "de9c09949b1f", "f9db9c4ad797",
})  # fmt: skip

_Entry = TypeVar("_Entry", bound=Entry)


@transaction.atomic
def load_presets() -> None:
    """Add what is missing. A preset that a teacher has edited stays as it is."""
    shipped = shipped_lessons()
    present = set(Lesson.objects.values_list("slug", flat=True))
    _reword_stories(shipped)
    _add_open_server(shipped.pop(OPEN_SERVER), is_present=OPEN_SERVER in present)
    Lesson.objects.bulk_create(
        _row(lesson) for slug, lesson in shipped.items() if slug not in present
    )
    _add_policy_sets()
    for slug, (name, contents) in SEQUENCES.items():
        _add(Sequence, slug, name, contents=Sequence.schema.parse(contents).to_json())


def _reword_stories(shipped: dict[str, lessons.Lesson]) -> None:
    for slug, story in Lesson.objects.filter(slug__in=shipped).values_list("slug", "story"):
        if sha256(story.encode()).hexdigest()[:12] in _EARLIER_STORIES:
            Lesson.objects.filter(slug=slug).update(story=shipped[slug].story)


def _row(lesson: lessons.Lesson) -> Lesson:
    row = Lesson(slug=lesson.slug, name=lesson.name)
    row.set_spec(lesson)
    return row


def _add_open_server(lesson: lessons.Lesson, *, is_present: bool) -> None:
    """Its server, jobs and levers are entries of their own, for other uses too."""
    row, rules = _row(lesson), lesson.rules
    row.server = _part(Server, "department", gettext_noop("The department’s server"), rules.server)
    row.heavy = _part(Actor, "heavy", rules.heavy.name, rules.heavy)
    row.light = _part(Actor, "light", rules.light.name, rules.light)
    levers = list(map(_policy, rules.levers))
    if not is_present:
        linked = ("server", "heavy", "light", "levers")
        row.settings = {key: value for key, value in row.settings.items() if key not in linked}
        row.save()
        row.levers.set(levers)


def _part(model: type[_Entry], slug: str, name: str, spec: Schema) -> _Entry:
    columns = {field.name for field in model._meta.fields} - {"name"}
    return _add(model, slug, name, **spec.model_dump(mode="json", include=columns))


def _add_policy_sets() -> None:
    fair = [{"kind": "fair_share"}, {"kind": "memory_cap", "memory_gb": 64}]
    deterring = [
        {"kind": "core_cap", "applies_to": "A", "cores": 24, "price": 0.2},
        {"kind": "cap_with_requests", "applies_to": "A", "cores": 16, "fee": 2, "price": 0.2},
        {"kind": "overload_penalty", "cores": 4, "price": 0.1},
        {"kind": "escalating_penalty", "cores": 24, "price": 0.3},
    ]
    queue = [{"kind": "batch_queue", "price": 0.6}]
    for slug, name, policies in (
        ("fair", gettext_noop("Fair share with a memory cap"), fair),
        ("deterring", gettext_noop("Caps and penalties"), deterring),
        ("queue", gettext_noop("Batch queue"), queue),
    ):
        _add(
            PolicySet, slug, name, contents=PolicySet.schema.parse({"policies": policies}).to_json()
        )


def _policy(lever: Lever) -> Policy:
    settings = lever.policy.to_json()
    columns = {key: settings.pop(key) for key in ("kind", "applies_to", "price")}
    columns["applies_to"] = columns["applies_to"] or ""
    return _add(Policy, lever.key, lever.name, settings={"version": 1, **settings}, **columns)


def _add(model: type[_Entry], slug: str, name: str, **fields: Any) -> _Entry:
    return model._default_manager.get_or_create(slug=slug, defaults={"name": name, **fields})[0]
