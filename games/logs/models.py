from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from games.accounts.models import Owned, Visitor
from games.experiments.models import Run
from games.stored import first_version

# In place of a lab's name, for an export that is being imported.
AN_EXPORT = "import"


class Log(Owned):
    """The file is kept as it came, so that it can be read again with other columns."""

    name = models.CharField(_("name"), max_length=80)
    # Empty for a job log. Otherwise it is a file for that lab, and is listed there.
    lab = models.CharField(max_length=20, blank=True, editable=False)
    stored_bytes = models.PositiveBigIntegerField(default=0, editable=False)
    is_quick_to_read = models.BooleanField(default=False, editable=False)
    reading = models.JSONField(default=first_version, editable=False)
    # The run that reads it.
    survey = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="+", editable=False)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def open_to(cls, visitor: Visitor) -> "models.QuerySet[Log]":
        return cls.objects.filter(visitor.owns()).exclude(lab=AN_EXPORT)

    @classmethod
    def of_jobs(cls, visitor: Visitor) -> "models.QuerySet[Log]":
        return cls.open_to(visitor).filter(lab="")


class Piece(models.Model):
    """In the database, since a worker may be on another machine. Each is compressed alone."""

    log = models.ForeignKey(Log, models.CASCADE, "pieces")
    number = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["log", "number"], name="one_of_each_piece")]

    def __str__(self) -> str:
        return str(self.number)


@receiver(post_delete, sender=Log)
def _forget_survey(instance: Log, **_signal: object) -> None:
    Run.objects.filter(pk=instance.survey_id or 0).delete()
