"""A student's consent to research holds for the whole course, wherever they gave it."""

from django.db import transaction

from games.classroom.models import Player
from games.classroom.services.questions.answering import set_consent
from games.courses.models import Student


@transaction.atomic
def record(student: Student, consents: bool) -> None:
    student.consents = consents
    student.save(update_fields=["consents"])
    for player in Player.objects.filter(attendance__student=student).exclude(consents=consents):
        set_consent(player, consents)
