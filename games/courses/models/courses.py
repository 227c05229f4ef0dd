"""A course and its students."""

from functools import partial
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from games.accounts.models import Visitor
from games.classroom import codes
from games.classroom.models import Player, Room
from games.experiments.models import Run
from games.labels.models import HistoryItem

COURSE_CODE_LENGTH = 7
# It alone signs a student in, all term, so it is far longer than a room's.
STUDENT_CODE_LENGTH = 12


class Course(HistoryItem):
    class Enrolment(models.TextChoices):
        OPEN = "open", _("Anyone with the course’s code")
        ROSTER = "roster", _("Only those on the roster")
        PERSONAL = "personal", _("Only those with a personal link")

    code = models.CharField(max_length=COURSE_CODE_LENGTH, unique=True)
    time_zone = models.CharField(max_length=64)
    enrolment = models.CharField(max_length=10, choices=Enrolment, default=Enrolment.OPEN)
    drop_lowest = models.PositiveSmallIntegerField(default=0)
    co_teachers = models.ManyToManyField(settings.AUTH_USER_MODEL, "courses_co_taught", blank=True)
    grades_changed_at = models.DateTimeField(default=timezone.now)
    is_anonymised = models.BooleanField(default=False)
    # While it is being imported or deleted.
    is_hidden = models.BooleanField(default=False)
    deletion = models.OneToOneField(Run, models.SET_NULL, related_name="+", null=True)

    class Meta:
        ordering = ["-created_at"]

    @classmethod
    def open_to(cls, visitor: Visitor) -> "models.QuerySet[Course]":
        co_taught = cls.objects.filter(co_teachers=visitor.user_id or 0).values("pk")
        return cls.objects.filter(visitor.owns() | models.Q(pk__in=co_taught), is_hidden=False)

    @classmethod
    def unused_code(cls) -> str:
        return codes.new_code(COURSE_CODE_LENGTH, lambda c: cls.objects.filter(code=c).exists())

    @classmethod
    def mark_grades_changed(cls, course_id: int) -> None:
        """After the commit, so that nobody who holds a room's lock waits for the course's."""
        row = cls.objects.filter(pk=course_id)
        transaction.on_commit(lambda: row.update(grades_changed_at=timezone.now()), robust=True)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def all_rooms(self) -> "models.QuerySet[Room]":
        """Those of its classes, and of every game of homework."""
        of_classes = self.activities.exclude(room=None).values("room")
        of_homework = Room.objects.filter(game__attempt__assignment__course=self).values("pk")
        return Room.objects.filter(models.Q(pk__in=of_classes) | models.Q(pk__in=of_homework))


@receiver(post_delete, sender=Course)
def _forget_deletion(instance: Course, **_signal: object) -> None:
    Run.objects.filter(pk=instance.deletion_id or 0).delete()


# Two of these are never the same in practice, and the database would refuse it.
new_personal_code = partial(codes.new_code, STUDENT_CODE_LENGTH, frozenset().__contains__)


class Student(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, "students")
    name = models.CharField(max_length=120)
    # What their groups see in class.
    nickname = models.CharField(max_length=24, blank=True)
    student_id = models.CharField(max_length=40, blank=True)
    email = models.CharField(max_length=254, blank=True)
    login = models.CharField(max_length=254, blank=True)
    lms_id = models.CharField(max_length=40, blank=True)
    section = models.CharField(max_length=500, blank=True)
    # On the platform that the course is linked to.
    lti_user_id = models.CharField(max_length=255, blank=True)
    personal_code = models.CharField(max_length=STUDENT_CODE_LENGTH, unique=True)
    # Until this is set, whoever knows the student's id can take the entry.
    signed_in_at = models.DateTimeField(null=True)
    has_left = models.BooleanField(default=False)
    consents = models.BooleanField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["course", "lti_user_id"],
                condition=~models.Q(lti_user_id=""),
                name="one_student_for_each_lti_user",
            )
        ]

    def __str__(self) -> str:
        return _("Student %(number)s") % {"number": self.pk}

    def players(self) -> "models.QuerySet[Player]":
        """In class and in homework."""
        in_class = self.attendances.values("player")
        at_home = self.attempts.values("games__player")
        return Player.objects.filter(models.Q(pk__in=in_class) | models.Q(pk__in=at_home))
