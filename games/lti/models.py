"""A platform's ids mean something only on that platform, so every row here leads back to one."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from games.courses.models import Activity, Course, Student
from games.experiments.models import Run


class ToolKey(models.Model):
    """One row: the key that signs what we send to any platform."""

    private_pem = models.TextField()
    public_pem = models.TextField()

    def __str__(self) -> str:
        return str(self.pk)


class Platform(models.Model):
    name = models.CharField(_("name"), max_length=80)
    issuer = models.CharField(_("platform ID (issuer)"), max_length=255)
    client_id = models.CharField(_("client ID"), max_length=255)
    deployment_ids = models.TextField(_("deployment IDs"), help_text=_("One on each line."))
    login_url = models.CharField(_("authentication request URL"), max_length=500)
    token_url = models.CharField(_("access token URL"), max_length=500)
    keys_url = models.CharField(_("public keyset URL"), max_length=500)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["issuer", "client_id"],
                name="platform_registered_once",
                violation_error_message=_(
                    "A platform with this issuer and client ID is registered."
                ),
            )
        ]

    def __str__(self) -> str:
        return self.name


class Login(models.Model):
    """A launch under way. It is a row, so that it needs no cookie and can be used only once.

    The platform's answer uses up the `nonce`. It then holds the `launch`, for whoever has the
    `ticket`.
    """

    LIFETIME = timedelta(minutes=30)

    platform = models.ForeignKey(Platform, models.CASCADE, "+")
    state = models.CharField(max_length=64, unique=True)
    nonce = models.CharField(max_length=80)
    ticket = models.CharField(max_length=64, blank=True, db_index=True)
    launch = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.pk)


class TeacherAccount(models.Model):
    """The account that was made for an instructor. It has no password."""

    platform = models.ForeignKey(Platform, models.CASCADE, "+")
    lti_user_id = models.CharField(max_length=255)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["platform", "lti_user_id"], name="one_account")
        ]

    def __str__(self) -> str:
        return str(self.user_id)


class CourseLink(models.Model):
    """A course here and its twin on a platform, with how far the two are in step."""

    platform = models.ForeignKey(Platform, models.CASCADE, "links")
    deployment_id = models.CharField(max_length=255)
    context_id = models.CharField(max_length=255)
    title = models.CharField(max_length=255)
    course = models.OneToOneField(Course, models.CASCADE, related_name="link")
    members_url = models.TextField(blank=True)
    line_items_url = models.TextField(blank=True)
    scopes = models.TextField(blank=True)
    wants_roster = models.BooleanField(default=True)
    roster_error = models.TextField(blank=True)
    roster_synced_at = models.DateTimeField(null=True)
    # The grades were sent as they stood at this time.
    grades_synced_at = models.DateTimeField(null=True)
    # When a retry is due or, with no failure, when homework next falls due.
    next_sync_at = models.DateTimeField(null=True, default=timezone.now)
    failures = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    run = models.OneToOneField(Run, models.SET_NULL, related_name="+", null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["platform", "deployment_id", "context_id"], name="linked_once"
            )
        ]

    def __str__(self) -> str:
        return self.title


class LineItem(models.Model):
    """An activity's column in the platform's gradebook."""

    link = models.ForeignKey(CourseLink, models.CASCADE, "line_items")
    activity = models.OneToOneField(Activity, models.CASCADE, related_name="+")
    url = models.TextField()

    def __str__(self) -> str:
        return self.url


class SentGrade(models.Model):
    """The grade that the platform has accepted, and why it refused a newer one, if it did."""

    line_item = models.ForeignKey(LineItem, models.CASCADE, "grades", db_index=False)
    student = models.ForeignKey(Student, models.CASCADE, "+")
    accepted = models.CharField(max_length=40, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["line_item", "student"], name="sent_once")]

    def __str__(self) -> str:
        return self.accepted
