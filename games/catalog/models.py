"""Each row turns into one of the library's schemas, which also does the validating."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

import server_sim
from games.accounts.models import Owned
from games.stored import as_field_errors, first_version
from server_sim import policies
from server_sim.engine import spec
from server_sim.errors import InputError
from server_sim.play.rules import Rules
from server_sim.schema import FirstVersion, Schema
from server_sim.text import Phrase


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


class PolicySet(Reusable):
    schema = policies.PolicySet

    contents = models.JSONField(_("policies"))

    class Meta:
        ordering = ["name"]
        verbose_name = _("policy set")
        verbose_name_plural = _("policy sets")

    def clean(self) -> None:
        with as_field_errors(otherwise="contents"):
            self.schema.parse(self.contents)

    def spec(self) -> dict[str, Any]:
        return dict(self.contents)

    def set_spec(self, given: Schema) -> None:
        self.contents = given.to_json()

    def as_levers(self) -> list[dict[str, object]]:
        seen: Counter[str] = Counter()
        levers: list[dict[str, object]] = []
        for policy in policies.PolicySet.parse(self.contents).policies:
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


class Lesson(Entry):
    story = models.TextField(_("story"))
    server = models.ForeignKey(Server, models.PROTECT, verbose_name=_("server"))
    heavy = models.ForeignKey(Actor, models.PROTECT, "+", verbose_name=_("A’s job"))
    light = models.ForeignKey(Actor, models.PROTECT, "+", verbose_name=_("B’s job"))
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
            'Menus, regimes, urgency and secrets, as docs/teaching.md explains. Keep "version".'
        ),
    )

    class Meta:
        ordering = ["name"]
        verbose_name = _("lesson")
        verbose_name_plural = _("lessons")

    def rules(self, levers: Iterable[Policy] | None = None) -> Rules:
        """`levers` stands in for the saved ones while a form is being checked."""
        return Rules.parse(
            {
                **_unwrapped(self.settings),
                "server": self.server.spec(),
                "heavy": self.heavy.spec(),
                "light": self.light.spec(),
                "rounds": self.rounds,
                "levers": [
                    {"key": policy.slug, "name": policy.name, "policy": policy.to_schema()}
                    for policy in (self.levers.all() if levers is None else levers)
                ],
            }
        )


class _Versioned(Schema):
    version: FirstVersion


def _unwrapped(settings: object) -> dict[str, Any]:
    fields = dict(settings) if isinstance(settings, dict) else {}
    _Versioned.parse({"version": fields.pop("version", None)})
    return fields
