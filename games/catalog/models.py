"""Each row turns into one of the library's schemas, which also does the validating."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

import server_sim
from games.accounts.models import Owned, digest_of
from games.catalog import sequences
from games.core.validation import as_field_errors
from games.experiments.models import Run
from games.stored import first_version
from server_sim import lessons, policies
from server_sim.engine import spec
from server_sim.errors import InputError, Problem
from server_sim.i18n import Phrase
from server_sim.play.rules import Rules
from server_sim.policies import sets
from server_sim.schema import FirstVersion, Schema


def _translated(choices: Mapping[str, Phrase]) -> dict[str, str]:
    return {value: words.render(gettext) for value, words in choices.items()}


def schedulers() -> dict[str, str]:
    return _translated(spec.SCHEDULERS)


def memory_behaviours() -> dict[str, str]:
    return _translated(spec.WHEN_MEMORY_IS_FULL)


def policy_kinds() -> dict[str, str]:
    return _translated({kind: each.title for kind, each in policies.policy_kinds().items()})


class Entry(models.Model):
    slug = models.SlugField(_("slug"), unique=True, max_length=80)
    name = models.CharField(_("name"), max_length=80)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        # The presets' names have translations; a teacher's own pass through.
        return gettext(self.name)


class Reusable(Entry, Owned):
    """Something that anyone can build, copy and share. With no owner, it is offered to everyone."""

    schema: ClassVar[type[Schema]]

    class Meta:
        abstract = True

    def clean(self) -> None:
        with as_field_errors(self.spec()):
            self.schema.parse(self.spec())

    @property
    def is_preset(self) -> bool:
        return not (self.owner_id or self.visitor)

    @property
    def revision(self) -> str:
        """Changes whenever what it holds does."""
        return digest_of(json.dumps([self.name, self.spec()], sort_keys=True))[:16]

    def spec(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.schema.model_fields if hasattr(self, key)}

    def set_spec(self, given: Schema) -> None:
        for key, value in given.model_dump(mode="json").items():
            if hasattr(self, key):
                setattr(self, key, value)
            elif getattr(given, key) != type(given).model_fields[key].default:
                cause = Phrase(gettext_noop("belongs in a scenario, and is not kept here"), {})
                raise InputError.because(cause, "spec", key)


class Server(Reusable):
    schema = server_sim.Server

    cores = models.PositiveIntegerField(_("cores"), default=32)
    scheduler = models.CharField(_("scheduler"), max_length=20, choices=schedulers, default="linux")
    memory_gb = models.FloatField(_("memory (GB)"), null=True, blank=True)
    when_memory_is_full = models.CharField(
        _("when memory is full"), max_length=20, choices=memory_behaviours, default="warn"
    )
    fixed_cost = models.FloatField(_("fixed cost"), default=0)
    cost_per_tick = models.FloatField(_("cost per tick"), default=1)

    class Meta:
        ordering = ["name"]
        verbose_name = _("server")
        verbose_name_plural = _("servers")


class Actor(Reusable):
    schema = server_sim.Actor

    work = models.FloatField(_("work (core-ticks)"))
    workers = models.PositiveIntegerField(_("workers"))
    nice = models.IntegerField(_("nice"), default=0)
    worker_memory_gb = models.FloatField(_("memory per worker (GB)"), default=0)
    product_memory_gb = models.FloatField(_("memory of the result (GB)"), default=0)
    serial_fraction = models.FloatField(_("serial fraction"), default=0)
    overhead = models.FloatField(_("overhead per extra worker (ticks)"), default=0)

    class Meta:
        ordering = ["name"]
        verbose_name = _("actor")
        verbose_name_plural = _("actors")


class Document(Reusable):
    """Kept whole, in a field named `contents`."""

    contents: Any

    class Meta:
        abstract = True

    def clean(self) -> None:
        with as_field_errors(otherwise="contents"):
            self.schema.parse(self.contents)

    def spec(self) -> dict[str, Any]:
        return dict(self.contents)

    def set_spec(self, given: Schema) -> None:
        self.contents = given.to_json()


class PolicySet(Document):
    schema = sets.PolicySet

    contents = models.JSONField(_("policies"))

    class Meta:
        ordering = ["name"]
        verbose_name = _("policy set")
        verbose_name_plural = _("policy sets")

    def as_levers(self) -> list[dict[str, object]]:
        seen: Counter[str] = Counter()
        levers: list[dict[str, object]] = []
        for policy in sets.PolicySet.parse(self.contents).policies:
            seen[policy.kind] += 1
            number = seen[policy.kind]
            key = policy.kind if number == 1 else f"{policy.kind}-{number}"
            name = str(policy.title) if number == 1 else f"{policy.title.render(gettext)} {number}"
            levers.append({"key": key, "name": name, "policy": policy})
        return levers


class Policy(Entry):
    kind = models.CharField(_("kind"), max_length=40, choices=policy_kinds)
    applies_to = models.CharField(
        _("applies to"), max_length=80, blank=True, help_text=_("A, B or a user. Empty: everyone.")
    )
    price = models.FloatField(_("price per round"), default=0)
    settings = models.JSONField(
        _("settings"),
        default=first_version,
        help_text=_('This kind’s own numbers, such as {"version": 1, "workers": 32}.'),
    )

    class Meta:
        ordering = ["price", "slug"]
        verbose_name = _("policy")
        verbose_name_plural = _("policies")

    def clean(self) -> None:
        with as_field_errors(("kind", "applies_to", "price"), otherwise="settings"):
            self.to_schema()

    def to_schema(self) -> policies.Policy:
        columns = {"kind": self.kind, "applies_to": self.applies_to or None, "price": self.price}
        return policies.parse_policy({**_unwrapped(self.settings), **columns})

    def as_lever(self) -> dict[str, object]:
        return {"key": self.slug, "name": self.name, "policy": self.to_schema().to_json()}


class Lesson(Reusable):
    """A server, job or lever that it links to takes the place of the one in its `settings`."""

    schema = lessons.Lesson

    story = models.TextField(_("story"), blank=True)
    questions = models.TextField(_("questions"), blank=True, help_text=_("One on each line."))
    claim = models.CharField(_("claim"), max_length=40, blank=True)
    server = models.ForeignKey(
        Server, models.PROTECT, null=True, blank=True, verbose_name=_("server")
    )
    heavy = models.ForeignKey(
        Actor, models.PROTECT, "+", null=True, blank=True, verbose_name=_("A’s job")
    )
    light = models.ForeignKey(
        Actor, models.PROTECT, "+", null=True, blank=True, verbose_name=_("B’s job")
    )
    levers = models.ManyToManyField(Policy, blank=True, verbose_name=_("LA’s levers"))
    rounds = models.PositiveIntegerField(_("rounds"), default=8)
    move_seconds = models.PositiveIntegerField(
        _("seconds per move"),
        default=45,
        validators=[MinValueValidator(5), MaxValueValidator(3600)],
    )
    settings = models.JSONField(
        _("settings"),
        default=first_version,
        help_text=_(
            'The rest of the rules, as the manual explains under “Lesson files”. Keep "version".'
        ),
    )
    bots = models.JSONField(_("bots"), default=first_version, blank=True)
    verdict = models.OneToOneField(
        Run, models.SET_NULL, related_name="+", null=True, editable=False
    )

    class Meta:
        ordering = ["name"]
        verbose_name = _("lesson")
        verbose_name_plural = _("lessons")

    def clean(self) -> None:
        """The admin's form does it, since the levers are saved after the lesson."""

    def rules(self, levers: Iterable[Policy] | None = None) -> Rules:
        """`levers` stands in for the saved ones while a form is being checked."""
        _unwrapped(self.settings)
        return Rules.parse(self._rules(self.levers.all() if levers is None else levers))

    def spec(self) -> dict[str, Any]:
        return self.about() | {"rules": self._rules(self.levers.all())}

    def about(self) -> dict[str, Any]:
        """All of the spec but the rules."""
        return {
            "version": 1,
            "slug": self.slug,
            "name": self.name,
            "story": self.story,
            "questions": [line for line in self.questions.splitlines() if line.strip()],
            "claim": self.claim or None,
            "move_seconds": self.move_seconds,
            "bots": self.bots or first_version(),
        }

    def to_schema(self) -> lessons.Lesson:
        return lessons.Lesson.parse(self.spec())

    def set_spec(self, given: Schema) -> None:
        assert isinstance(given, lessons.Lesson)
        try:
            given.check_size()
        except InputError as error:
            raise InputError(
                [Problem(p.cause, ("spec", *p.place)) for p in error.problems]
            ) from None
        self.story, self.claim, self.move_seconds = (
            given.story,
            given.claim or "",
            given.move_seconds,
        )
        self.questions = "\n".join(" ".join(each.split()) for each in given.questions if each)
        self.settings, self.bots = given.rules.to_json(), given.bots.to_json()
        self.rounds = self.settings.pop("rounds")
        self.server = self.heavy = self.light = None
        if self.pk:
            self.levers.clear()

    def _rules(self, levers: Iterable[Policy]) -> dict[str, Any]:
        rows = {"server": self.server, "heavy": self.heavy, "light": self.light}
        linked: dict[str, Any] = {key: row.spec() for key, row in rows.items() if row}
        if given := [each.as_lever() for each in levers]:
            linked["levers"] = given
        return {**self.settings, **linked, "rounds": self.rounds}


class Sequence(Document):
    schema = sequences.Sequence

    contents = models.JSONField(_("steps"))

    class Meta:
        ordering = ["name"]
        verbose_name = _("sequence")
        verbose_name_plural = _("sequences")


@receiver(post_delete, sender=Lesson)
def _forget_verdict(instance: Lesson, **_signal: object) -> None:
    Run.objects.filter(pk=instance.verdict_id or 0).delete()


class _Versioned(Schema):
    version: FirstVersion


def _unwrapped(settings: object) -> dict[str, Any]:
    fields = dict(settings) if isinstance(settings, dict) else {}
    _Versioned.parse({"version": fields.pop("version", None)})
    return fields
