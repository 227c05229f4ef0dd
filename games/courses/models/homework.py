"""What a student has done of an assignment."""

from django.db import models
from django.utils import timezone

from games.classroom.models import BaseAnswer, Player, Room
from games.courses.models.activities import Activity
from games.courses.models.courses import Student


class Attempt(models.Model):
    assignment = models.ForeignKey(Activity, models.CASCADE, "attempts", db_index=False)
    student = models.ForeignKey(Student, models.CASCADE, "attempts")
    number = models.PositiveSmallIntegerField()
    # So it is also the place of the task that is next.
    tasks_done = models.PositiveSmallIntegerField(default=0)
    right_answers = models.PositiveSmallIntegerField(default=0)
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(
                fields=["assignment", "student", "number"], name="attempt_number"
            )
        ]

    def __str__(self) -> str:
        return str(self.number)


class Game(models.Model):
    """A game of homework is a room for one. The room has no owner, so it is in no history."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, "games", db_index=False)
    task = models.PositiveSmallIntegerField()
    treatment = models.PositiveSmallIntegerField(default=1)
    room = models.OneToOneField(Room, models.CASCADE, related_name="game")
    player = models.OneToOneField(Player, models.CASCADE, related_name="game")

    class Meta:
        ordering = ["task"]
        constraints = [models.UniqueConstraint(fields=["attempt", "task"], name="one_game_a_task")]

    def __str__(self) -> str:
        return str(self.task)


class HomeworkAnswer(BaseAnswer):
    attempt = models.ForeignKey(Attempt, models.CASCADE, "answers", db_index=False)
    task = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["attempt", "task", "question"], name="one_homework_answer"
            )
        ]
