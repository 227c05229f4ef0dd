"""The questions that a room asks between its lessons, and the answers."""

from functools import cached_property

from django.db import models
from django.utils import timezone

from games.classroom.models.rooms import Part, Player, Room
from server_sim.lessons.questions import Questions


class QuestionSet(models.Model):
    """Questions that are asked together, before or after `part`.

    One that is closed and was never opened has been skipped.
    """

    room = models.ForeignKey(Room, models.CASCADE, "question_sets")
    number = models.PositiveIntegerField()
    part = models.ForeignKey(Part, models.CASCADE, "question_sets")
    is_after = models.BooleanField()
    contents = models.JSONField()
    opened_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["room_id", "opened_at", "number"]
        constraints = [models.UniqueConstraint(fields=["room", "number"], name="question_set")]

    def __str__(self) -> str:
        return str(self.number)

    @cached_property
    def asked(self) -> Questions:
        return Questions.model_validate(self.contents)


class BaseAnswer(models.Model):
    """`question` and `choice` are places in their lists, from 0."""

    question = models.PositiveSmallIntegerField()
    choice = models.PositiveSmallIntegerField(null=True)
    text = models.TextField(blank=True)
    # Only a quiz is marked.
    is_right = models.BooleanField(null=True)
    # Free text reaches the projector only once the teacher has picked it.
    is_picked = models.BooleanField(default=False)
    answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.question)


class Answer(BaseAnswer):
    question_set = models.ForeignKey(QuestionSet, models.CASCADE, "answers", db_index=False)
    player = models.ForeignKey(Player, models.CASCADE, "answers")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["question_set", "question", "player"], name="one_answer_each"
            )
        ]
