"""A background run, its documents, and the workers that are alive."""

import re

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from games.labels.models import HistoryItem


def without_number(title: str) -> str:
    """A run gets a number after its title, such as (2), if another run has that title."""
    return re.sub(r" \(\d+\)$", "", title)


class Run(HistoryItem):
    class Status(models.TextChoices):
        QUEUED = "queued", _("Waiting for a worker")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    UNFINISHED = (Status.QUEUED, Status.RUNNING)

    kind = models.CharField(_("kind"), max_length=40)
    queue = models.CharField(_("queue"), max_length=10)
    summary = models.CharField(_("summary"), max_length=200, blank=True)
    # A part has no owner, and is deleted once the whole is joined.
    whole = models.ForeignKey("self", models.CASCADE, "parts", null=True, editable=False)
    part = models.PositiveIntegerField(default=0, editable=False)
    seed = models.PositiveBigIntegerField(_("seed"), default=0)
    digest = models.CharField(max_length=64, blank=True, editable=False)
    expected_digest = models.CharField(max_length=64, blank=True, editable=False)
    code_version = models.CharField(_("code version"), max_length=40)
    # The worker words the result in it.
    language = models.CharField(_("language"), max_length=10, default="en")
    status = models.CharField(
        _("status"), max_length=10, choices=Status, default=Status.QUEUED, db_index=True
    )
    progress = models.FloatField(_("progress"), default=0)
    error = models.TextField(_("error"), blank=True)
    # Only the worker that holds the latest attempt may write.
    attempt = models.PositiveIntegerField(_("attempt"), default=0)
    workers_lost = models.PositiveIntegerField(default=0, editable=False)
    heartbeat_at = models.DateTimeField(default=timezone.now, editable=False)
    # Counts changes, so that watchers need to poll one small number.
    revision = models.PositiveIntegerField(default=0, editable=False)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)

    class Meta:
        ordering = ["-created_at"]
        verbose_name = _("run")
        verbose_name_plural = _("runs")

    @property
    def is_complete(self) -> bool:
        return self.status == Run.Status.DONE

    @property
    def is_identical(self) -> bool | None:
        """To the run that this one repeats, once both have a result."""
        return self.digest == self.expected_digest if self.digest and self.expected_digest else None

    @property
    def summary_beyond_title(self) -> str:
        """A title that nobody has changed is the summary's start, perhaps with a number."""
        start = without_number(self.title)
        return "" if start == self.summary else self.summary.removeprefix(f"{start} · ")

    def searchable(self) -> list[str]:
        return [*super().searchable(), self.summary]


class Document(models.Model):
    """A run's large JSON, kept apart so that progress and heartbeats rewrite a small row."""

    class Part(models.TextChoices):
        PARAMETERS = "parameters"
        DISPLAY = "display"
        RESULT = "result"
        CHECKPOINT = "checkpoint"

    run = models.ForeignKey(Run, models.CASCADE, "documents")
    part = models.CharField(max_length=12, choices=Part)
    content = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "part"], name="one_of_each_part")]

    def __str__(self) -> str:
        return self.part


class Worker(models.Model):
    """A sign of life. The embedded broker cannot be asked who listens."""

    name = models.CharField(max_length=200, unique=True)
    queue = models.CharField(max_length=10)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
