from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _

from games.accounts.models import Owned, Visitor
from server_sim.machines.history import History
from server_sim.machines.sample import Sample


def no_names() -> dict[str, Any]:
    return {"version": 1, "names": []}


class Machine(Owned):
    """The one that `serve --monitor` watches has no owner, and belongs to every administrator."""

    name = models.CharField(_("name"), max_length=80)
    token_digest = models.CharField(max_length=64, unique=True, editable=False)
    # To those who have the shared link.
    shows_names = models.BooleanField(default=False)
    # Blocks have each user's place in this list, which only ever grows.
    users = models.JSONField(default=no_names, editable=False)
    latest_sample = models.TextField(blank=True, editable=False)
    # When that sample ended, in seconds since 1970 by this site's clock.
    sampled_until = models.FloatField(default=0, editable=False)
    # The seconds in which the next sample is due.
    interval = models.FloatField(default=0, editable=False)
    # The monitor's buffer that the latest sample came from, and that sample's number.
    stream = models.CharField(max_length=40, blank=True, editable=False)
    last_number = models.PositiveBigIntegerField(default=0, editable=False)
    utc_offset = models.IntegerField(default=0, editable=False)

    class Meta:
        ordering = ["name", "created_at"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def open_to(cls, visitor: Visitor) -> "models.QuerySet[Machine]":
        administrator = User.objects.filter(pk=visitor.user_id or 0, is_superuser=True)
        is_local = models.Q(models.Exists(administrator), owner=None)
        return cls.objects.filter(models.Q(owner=visitor.user_id or 0) | is_local)

    def history(self, start: float, end: float) -> tuple[History, int]:
        """The blocks that reach into the span, and the longest step that they are thinned to."""
        blocks = self.blocks.filter(end__gt=start, start__lt=end)
        rows = list(blocks.order_by("end").values_list("step", "content"))
        history = History.joined([History.from_bytes(content) for _step, content in rows])
        return history, max((step for step, _content in rows), default=0)

    @property
    def latest(self) -> Sample | None:
        return Sample.model_validate_json(self.latest_sample) if self.latest_sample else None


class Block(models.Model):
    """A stretch of a machine's `History`. Each moment is in one block only."""

    machine = models.ForeignKey(Machine, models.CASCADE, "blocks", db_index=False)
    # The seconds that its samples have been thinned to, or 0 if they are as they came.
    step = models.PositiveIntegerField(default=0)
    start = models.FloatField()
    end = models.FloatField()
    content = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["machine", "end"], name="blocks_by_time")]

    def __str__(self) -> str:
        return f"{self.start} to {self.end}"


class Episode(models.Model):
    """`content` is a `server_sim.machines.episodes.Episode`. The rest is for finding it."""

    machine = models.ForeignKey(Machine, models.CASCADE, "episodes", db_index=False)
    kind = models.CharField(max_length=10)
    start = models.FloatField()
    end = models.FloatField()
    is_listed = models.BooleanField()
    content = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["machine", "end"], name="episodes_by_time")]

    def __str__(self) -> str:
        return self.kind


class RuleChange(models.Model):
    """The first day, on the machine's clock, with a rule that its owner has applied."""

    machine = models.ForeignKey(Machine, models.CASCADE, "changes")
    day = models.DateField()
    # One of the advice's families of rules, and the value of its parameter.
    rule = models.CharField(max_length=40)
    value = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["day"]
        constraints = [models.UniqueConstraint(fields=["machine", "day"], name="one_change_a_day")]

    def __str__(self) -> str:
        return f"{self.day} {self.rule}"
