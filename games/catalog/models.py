"""Each row turns into one of the library's schemas, which also does the validating."""

from collections.abc import Iterable
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

import server_sim
from games.stored import as_field_errors, first_version
from server_sim import policies
from server_sim.play.rules import Rules
from server_sim.schema import FirstVersion, Schema

SCHEDULERS = {
    "linux": _("Linux: every worker counts"),
    "per_user": _("Per user: every user counts the same"),
    "classic": _("Classic: whole cores, tick by tick"),
}
WHEN_MEMORY_IS_FULL = {
    "warn": _("Only mark it"),
    "swap": _("Swap: everyone slows down"),
    "refuse": _("Refuse: new jobs wait"),
    "kill": _("Kill the largest job"),
}


def policy_kinds() -> dict[str, str]:
    return {kind: each.title.render(gettext) for kind, each in policies.policy_kinds().items()}


class Entry(models.Model):
    slug = models.SlugField(_("slug"), unique=True, max_length=80)
    name = models.CharField(_("name"), max_length=80)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        # The presets' names have translations; a teacher's own pass through.
        return gettext(self.name)

    def _columns(self, schema: type[Schema]) -> dict[str, Any]:
        return {key: getattr(self, key) for key in schema.model_fields if hasattr(self, key)}


class Server(Entry):
    cores = models.PositiveIntegerField(_("cores"), default=32)
    scheduler = models.CharField(_("scheduler"), max_length=20, choices=SCHEDULERS, default="linux")
    memory_gb = models.FloatField(_("memory (GB)"), null=True, blank=True)
    when_memory_is_full = models.CharField(
        _("when memory is full"), max_length=20, choices=WHEN_MEMORY_IS_FULL, default="warn"
    )
    fixed_cost = models.FloatField(_("fixed cost"), default=0)
    cost_per_tick = models.FloatField(_("cost per tick"), default=1)

    class Meta:
        ordering = ["name"]
        verbose_name = _("server")
        verbose_name_plural = _("servers")

    def clean(self) -> None:
        with as_field_errors(self._columns(server_sim.Server)):
            self.to_schema()

    def to_schema(self) -> server_sim.Server:
        return server_sim.Server.parse(self._columns(server_sim.Server))


class Actor(Entry):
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

    def clean(self) -> None:
        with as_field_errors(self._columns(server_sim.Actor)):
            self.to_schema()

    def to_schema(self) -> server_sim.Actor:
        return server_sim.Actor.parse(self._columns(server_sim.Actor))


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
        _("settings"), default=first_version, help_text=_("Menus, regimes, urgency and secrets.")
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
                "server": self.server.to_schema(),
                "heavy": self.heavy.to_schema(),
                "light": self.light.to_schema(),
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
