"""The columns of the gradebook, and what a teacher has changed in its cells."""

import uuid

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver

from games.classroom.models import Player, Room
from games.courses.homework_plans import HomeworkPlan, parse_plan
from games.courses.models.courses import Course, Student
from games.experiments.models import Run
from server_sim.play.hints import Hints


class Activity(models.Model):
    """A class, which has a `room`, or else an assignment."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    # What a link in Canvas or Moodle names. A copy keeps it, since those links are copied too.
    link_key = models.UUIDField(default=uuid.uuid4)
    course = models.ForeignKey(Course, models.CASCADE, "activities")
    room = models.OneToOneField(Room, models.CASCADE, related_name="activity", null=True)
    # For a class, when it is planned.
    opens_at = models.DateTimeField()
    participation_points = models.FloatField(default=5)
    quiz_points = models.FloatField(default=5)
    game_points = models.FloatField(default=0)

    # The rest is an assignment's.
    title = models.CharField(max_length=80, blank=True)
    instructions = models.TextField(blank=True)
    due_at = models.DateTimeField(null=True)
    attempts_allowed = models.PositiveSmallIntegerField(default=1)
    accepts_late_work = models.BooleanField(default=True)
    late_penalty = models.FloatField(default=0)
    holds_answers = models.BooleanField(default=False)
    offers_classmates = models.BooleanField(default=True)
    hints = models.CharField(max_length=8, default=Hints.EFFECTS.value)
    stored_plan = models.TextField(blank=True)
    # From the plan, so that the gradebook need not read it.
    task_count = models.PositiveSmallIntegerField(default=0)
    quiz_count = models.PositiveSmallIntegerField(default=0)
    debrief = models.OneToOneField(Run, models.SET_NULL, related_name="+", null=True)

    class Meta:
        ordering = ["opens_at", "pk"]

    def __str__(self) -> str:
        return self.room.title if self.room else self.title

    @classmethod
    def listed_in(cls, course: Course) -> "models.QuerySet[Activity]":
        rows = course.activities.exclude(room__is_hidden=True)
        return rows.select_related("room").defer("stored_plan")

    @classmethod
    def assignments(cls) -> "models.QuerySet[Activity]":
        return cls.objects.filter(room=None, course__is_hidden=False).select_related("course")

    @property
    def plan(self) -> HomeworkPlan:
        return parse_plan(self.stored_plan)

    def set_plan(self, plan: HomeworkPlan) -> None:
        self.stored_plan = plan.model_dump_json()
        self.task_count, self.quiz_count = len(plan.tasks), plan.quiz_count


@receiver(post_delete, sender=Activity)
def _forget_debrief(instance: Activity, **_signal: object) -> None:
    Run.objects.filter(pk=instance.debrief_id or 0).delete()


class Attendance(models.Model):
    """Which player a student is in a class."""

    activity = models.ForeignKey(Activity, models.CASCADE, "attendances", db_index=False)
    student = models.ForeignKey(Student, models.CASCADE, "attendances")
    player = models.OneToOneField(Player, models.CASCADE, related_name="attendance")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["activity", "student"], name="attends_once")]

    def __str__(self) -> str:
        return str(self.student_id)


class Adjustment(models.Model):
    """What holds for one student alone. `points` override the computed ones."""

    activity = models.ForeignKey(Activity, models.CASCADE, "adjustments", db_index=False)
    student = models.ForeignKey(Student, models.CASCADE, "adjustments")
    is_excused = models.BooleanField(default=False)
    points = models.FloatField(null=True)
    due_at = models.DateTimeField(null=True)
    extra_attempts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["activity", "student"], name="one_adjustment")
        ]

    def __str__(self) -> str:
        return str(self.student_id)
