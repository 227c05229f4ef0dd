from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from games.accounts.models import Owned


class Run(Owned):
    class Status(models.TextChoices):
        QUEUED = "queued", _("Waiting for a worker")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    UNFINISHED = (Status.QUEUED, Status.RUNNING)

    title = models.CharField(_("title"), max_length=80)
    kind = models.CharField(_("kind"), max_length=40)
    queue = models.CharField(_("queue"), max_length=10)
    seed = models.PositiveBigIntegerField(_("seed"), default=0)
    code_version = models.CharField(_("code version"), max_length=40)
    status = models.CharField(
        _("status"), max_length=10, choices=Status, default=Status.QUEUED, db_index=True
    )
    progress = models.FloatField(_("progress"), default=0)
    error = models.TextField(_("error"), blank=True)
    # Only the worker that holds the latest attempt may write.
    attempt = models.PositiveIntegerField(_("attempt"), default=0)
    heartbeat_at = models.DateTimeField(default=timezone.now, editable=False)
    # Counts changes, so that watchers need to poll one small number.
    revision = models.PositiveIntegerField(default=0, editable=False)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)

    class Meta:
        ordering = ["-created_at"]
        verbose_name = _("run")
        verbose_name_plural = _("runs")

    def __str__(self) -> str:
        return self.title


class Document(models.Model):
    """A run's large JSON, kept apart so that progress and heartbeats rewrite a small row."""

    class Part(models.TextChoices):
        PARAMETERS = "parameters"
        DISPLAY = "display"
        RESULT = "result"

    run = models.ForeignKey(Run, models.CASCADE, "documents")
    part = models.CharField(max_length=12, choices=Part)
    content = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "part"], name="one_of_each_part")]

    def __str__(self) -> str:
        return self.part
